#include "analysis/attribution/rows.hpp"

#include <algorithm>

#include "analysis/attribution/noise.hpp"

namespace memroof::analysis::attribution {
namespace {

constexpr double launches_for_all_classes = 60'000;
constexpr double fewest_launches_per_class = 12;
constexpr double most_launches_per_class = 2500;
constexpr double fewest_rows = 2000;

// The chance that a class asks for a sample.
struct Demand {
  double at_edge = 0;  // one in which a member starts or ends
  double inside = 0;
};

std::vector<Demand> list_demands(const FitInputs& inputs) {
  const double quota =
      std::clamp(launches_for_all_classes / static_cast<double>(inputs.classes.size()),
                 fewest_launches_per_class, most_launches_per_class);
  std::vector<Demand> demands;
  demands.reserve(inputs.classes.size());
  for (const WorkClass& each : inputs.classes) {
    const auto launches = static_cast<double>(each.activities);
    const double samples = each.working_ns / inputs.samples->interval_ns();
    demands.push_back({quota / launches, quota / std::max(launches, samples)});
  }
  return demands;
}

}  // namespace

std::vector<Row> choose_rows(const FitInputs& inputs) {
  const Samples& samples = *inputs.samples;
  const std::vector<Demand> demands = list_demands(inputs);
  std::vector<Row> rows;
  sweep(inputs, std::max(fringe_ns, inputs.clock_doubt_ns),
        [&](std::size_t sample, Span span, Nearby nearby) {
          // A merged idle sample can hold any number of kernels, and has nothing to split among
          // them.
          const bool crowded_and_quiet =
              nearby.size() > 512 && span.length() > 4 * samples.interval_ns();
          if (nearby.empty() || crowded_and_quiet || span.length() <= 0) return;
          double chance = fewest_rows / static_cast<double>(samples.size());
          for (const Activity& activity : nearby) {
            const Demand& demand = demands[activity.group];
            chance = std::max(chance, starts_or_ends_within(activity, span.widened(fringe_ns))
                                          ? demand.at_edge
                                          : demand.inside);
          }
          if (Noise().uniform(sample) >= chance) return;
          rows.push_back({sample, 1 / std::min(chance, 1.0), {nearby.begin(), nearby.end()}});
        });
  return rows;
}

}  // namespace memroof::analysis::attribution
