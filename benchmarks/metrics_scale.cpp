// Times the evaluation of every metric over 10,000 dispatches of 600 counters, as one kernel and as
// 5,000 kernels.

#include <fmt/format.h>

#include <ctime>
#include <numeric>

#include "metrics/chip.hpp"
#include "metrics/evaluator.hpp"

namespace {

constexpr std::size_t dispatches = 10'000;
constexpr std::size_t counters = 600;

memroof::profile::Profile make_profile(const memroof::metrics::Chip& chip) {
  memroof::profile::Profile profile;
  memroof::profile::CounterTable& table = profile.counter_tables.emplace_back();
  table.counters = chip.counters;
  while (table.counters.size() < counters) {
    table.counters.push_back(fmt::format("UNUSED_{}", table.counters.size()));
  }
  memroof::profile::Launch launch;
  launch.start_ns = 0;
  launch.end_ns = 10'000;
  profile.launches.assign(dispatches, launch);
  table.launches.resize(dispatches);
  std::iota(table.launches.begin(), table.launches.end(), 0);
  table.duration_ns.assign(dispatches, 10'000);
  table.values.assign(dispatches * counters, 1000);
  return profile;
}

void time_kernels(const memroof::profile::Profile& profile, std::size_t kernels) {
  const std::clock_t start = std::clock();
  const memroof::metrics::Evaluator evaluator(memroof::metrics::Catalog::built_in(),
                                              memroof::devices::resolve({}, {"mi300x"}), profile);
  const std::span<const memroof::profile::Id> all(profile.counter_tables[0].launches);
  const std::size_t calls = dispatches / kernels;
  std::size_t known = 0;
  for (std::size_t kernel = 0; kernel < kernels; ++kernel) {
    const auto readings = evaluator.over(all.subspan(kernel * calls, calls));
    for (const auto& metric : readings.chip().metrics) {
      if (!metric.label.empty() && readings.get(metric.id).value) ++known;
    }
  }
  fmt::print("{} kernels: {} values in {:.3f} s of CPU\n", kernels, known,
             static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

}  // namespace

int main() {
  const auto profile = make_profile(*memroof::metrics::Catalog::built_in().chip("gfx942"));
  time_kernels(profile, 1);
  time_kernels(profile, 5000);
}
