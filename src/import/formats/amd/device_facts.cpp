#include "import/formats/amd/device_facts.hpp"

#include "devices/properties.hpp"
#include "import/builder_helpers.hpp"
#include "support/text.hpp"

namespace memroof::import::amd {

std::string gfx_target(std::string_view name) {
  const std::string target = support::lower_case(support::trimmed(name.substr(0, name.find(':'))));
  return target.starts_with("gfx") ? target : "";
}

void set_l2_size(profile::Device& device, std::optional<double> reported_kib) {
  constexpr double kib_per_die = 4096;
  const bool is_cdna_of_dies = device.arch.starts_with("gfx94") || device.arch.starts_with("gfx95");
  const auto counted = device.properties.find(devices::property::dies);
  const double dies = counted != device.properties.end() ? counted->second : 0;
  if (is_cdna_of_dies && reported_kib <= kib_per_die) {
    if (dies > 0) set_fact(device, devices::property::l2_bytes, reported_kib, 1024 * dies);
  } else if (is_cdna_of_dies || dies <= 1) {
    set_fact(device, devices::property::l2_bytes, reported_kib, 1024);
  }
}

}  // namespace memroof::import::amd
