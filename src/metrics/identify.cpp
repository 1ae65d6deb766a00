#include "metrics/identify.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrics/chip.hpp"

namespace memroof::metrics {
namespace {

std::vector<std::string> counters_read_on(const profile::Profile& profile, profile::Id device) {
  std::vector<std::string> names;
  const auto on_device = [&](profile::Id launch) {
    return profile.launches[launch].device == device;
  };
  for (const profile::CounterTable& table : profile.counter_tables) {
    if (std::ranges::none_of(table.launches, on_device)) continue;
    names.insert(names.end(), table.counters.begin(), table.counters.end());
  }
  for (const profile::SampleSeries& series : profile.sample_series) {
    if (series.device != device) continue;
    names.insert(names.end(), series.counters.begin(), series.counters.end());
  }
  return names;
}

}  // namespace

devices::Hardware identify(const Catalog& catalog, const profile::Profile& profile,
                           profile::Id device, const devices::Overrides& overrides) {
  const profile::Device& source = profile.devices[device];
  devices::Reported reported{source.vendor, source.name, source.arch, source.properties};
  const bool named = !devices::resolve(reported).arch.empty();
  const auto chip = named ? nullptr : catalog.chip_with(counters_read_on(profile, device));
  if (!chip) return devices::resolve(reported, overrides);

  reported.vendor = chip->vendor;
  const bool guess_arch = !chip->archs.empty() && overrides.device.empty();
  if (guess_arch) reported.arch = chip->archs.front();
  devices::Hardware hardware = devices::resolve(reported, overrides);
  if (guess_arch) {
    hardware.warnings.push_back(
        {"device-guessed"_id,
         fmt::format("The input does not name its GPU. Its counters are those of "
                     "{}, so that is assumed; --device overrides it.",
                     reported.arch)});
  }
  return hardware;
}

}  // namespace memroof::metrics
