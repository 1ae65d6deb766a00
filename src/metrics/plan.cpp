#include "metrics/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrics/chip.hpp"
#include "support/error.hpp"

namespace memroof::metrics {
namespace {

// A goal takes in those before it, except that NVIDIA's sampling sets stand apart from exact mode.
std::vector<CounterGroup> groups_for(const Chip& chip, Goal goal) {
  std::vector<std::string> goals = {"hbm"};
  if (goal >= Goal::bounds) goals.emplace_back("bounds");
  if (goal >= Goal::levels) goals.emplace_back("levels");
  if (goal == Goal::exact) goals.emplace_back("exact");
  if (goal == Goal::exact && chip.slots.empty()) goals = {"exact"};
  std::vector<CounterGroup> groups;
  for (const std::string& name : goals) {
    const auto plan = chip.plans.find(name);
    if (plan == chip.plans.end()) continue;
    groups.insert(groups.end(), plan->second.begin(), plan->second.end());
  }
  std::erase_if(groups, [](const CounterGroup& group) { return group.counters.empty(); });
  return groups;
}

bool fits_slots(const Chip& chip, const std::vector<std::string>& counters) {
  return std::ranges::all_of(chip.slots, [&](const auto& block) {
    const auto in_block = [&](const std::string& name) { return name.starts_with(block.first); };
    return std::cmp_less_equal(std::ranges::count_if(counters, in_block), block.second);
  });
}

// Adds a group to a pass, if the slots allow.
bool join_pass(const Chip& chip, const CounterGroup& group, std::vector<std::string>& pass) {
  std::vector<std::string> joined = pass;
  for (const std::string& counter : group.counters) {
    if (std::ranges::count(joined, counter) == 0) joined.push_back(counter);
  }
  if (!fits_slots(chip, joined)) return false;
  pass = std::move(joined);
  return true;
}

}  // namespace

Plan plan_counters(const Chip& chip, Goal goal) {
  Plan plan;
  for (const CounterGroup& group : groups_for(chip, goal)) {
    const auto takes_it = [&](std::vector<std::string>& pass) {
      return join_pass(chip, group, pass);
    };
    if (std::ranges::any_of(plan.passes, takes_it) || takes_it(plan.passes.emplace_back()))
      continue;
    throw support::UserError(fmt::format(
        "the counter group '{}' does not fit one pass on {}: split it", group.name, chip.id));
  }
  return plan;
}

Plan plan_counters(const Chip& chip, std::span<const std::string> counters) {
  const auto is_derived = [](const std::string& name) { return name.ends_with("_SIZE"); };
  Plan plan;
  for (const std::string& counter : counters) {
    const auto takes_it = [&](std::vector<std::string>& pass) {
      return !is_derived(counter) && !is_derived(pass.front()) &&
             join_pass(chip, {.counters = {counter}}, pass);
    };
    if (std::ranges::none_of(plan.passes, takes_it)) plan.passes.push_back({counter});
  }
  return plan;
}

Plan plan_counters(const Catalog& catalog, std::string_view vendor, std::string_view arch,
                   Goal goal) {
  Plan plan = plan_counters(*catalog.chip_for(vendor, arch), goal);
  if (plan.passes.empty()) {
    throw support::UserError(
        fmt::format("memroof knows no counters to collect on '{}'. Record with --mode trace, or "
                    "describe the chip in a metrics file (docs/reference/metric-files.md).",
                    arch));
  }
  return plan;
}

}  // namespace memroof::metrics
