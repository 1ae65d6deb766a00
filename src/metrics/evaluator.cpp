#include "metrics/evaluator.hpp"

#include "metrics/definition/counter_names.hpp"
#include "metrics/evaluation/calculation.hpp"
#include "metrics/evaluation/counter_rows.hpp"
#include "metrics/plan.hpp"
#include "support/text.hpp"

namespace memroof::metrics {
namespace {

std::vector<std::optional<Goal>> least_plans(const Chip& chip) {
  std::vector<std::optional<Goal>> goals(chip.counters.size());
  for (const Goal goal : {Goal::exact, Goal::levels, Goal::bounds, Goal::hbm}) {
    for (const std::vector<std::string>& pass : plan_counters(chip, goal).passes) {
      for (const std::string& name : pass) {
        if (const auto counter = chip.counter_names->find(name)) goals[*counter] = goal;
      }
    }
  }
  return goals;
}

std::shared_ptr<const Machine> machine_with(const std::shared_ptr<const Chip>& chip,
                                            const devices::Hardware& hardware,
                                            std::span<const profile::Run> runs = {}) {
  auto machine = std::make_shared<Machine>(Machine{chip, hardware, least_plans(*chip)});
  for (const profile::Run& run : runs) {
    const auto refused = run.settings.find("refused_counters");
    if (refused == run.settings.end()) continue;
    for (const std::string_view name : support::split(refused->second, ' '))
      machine->refused_counters.emplace_back(name);
  }
  return machine;
}

}  // namespace

std::shared_ptr<const Chip> chip_of(const Catalog& catalog, const devices::Hardware& hardware,
                                    const profile::Profile& profile) {
  if (hardware.arch.empty()) {
    std::vector<std::string> counters;
    for (const profile::CounterTable& table : profile.counter_tables) {
      counters.insert(counters.end(), table.counters.begin(), table.counters.end());
    }
    auto family = catalog.chip_with(counters);
    if (family && family->vendor == hardware.vendor) return family;
  }
  return catalog.chip_for(hardware.vendor, hardware.arch);
}

Evaluator::Evaluator(const Catalog& catalog, const devices::Hardware& hardware)
    : machine_(machine_with(catalog.chip_for(hardware.vendor, hardware.arch), hardware)) {}

Evaluator::Evaluator(const Catalog& catalog, const devices::Hardware& hardware,
                     const profile::Profile& profile, const Evaluator* other)
    : machine_(machine_with(chip_of(catalog, hardware, profile), hardware, profile.runs)),
      rows_(other != nullptr && other->machine_->chip == machine_->chip
                ? other->rows_
                : std::make_shared<const CounterRows>(*machine_->chip, profile)) {}

Readings Evaluator::over(std::span<const profile::Id> launches) const {
  return Readings(
      std::make_shared<Calculation>(machine_, rows_ ? rows_->total(launches) : Totals{}));
}

bool Evaluator::has_counts_of_kernel(profile::Id launch) const {
  return rows_ && rows_->has_counts_of_kernel(launch);
}

Readings Evaluator::over(const std::map<std::string, double>& totals,
                         std::optional<double> time_ns) const {
  const Chip& chip = *machine_->chip;
  PassTotals pass{std::vector<CounterTotal>(chip.counters.size()), time_ns.value_or(no_value)};
  bool any = false;
  for (const auto& [name, value] : totals) {
    const auto counter = chip.counter_names->find(name);
    if (!counter || std::isnan(value)) continue;
    pass.counters[*counter] = {value, 100};
    any = true;
  }
  Totals all;
  if (any) all.passes.push_back(std::move(pass));
  return Readings(std::make_shared<Calculation>(machine_, std::move(all)));
}

std::optional<devices::Peak> Evaluator::peak(std::string_view id) const {
  return over({}, std::nullopt).peak(id);
}

}  // namespace memroof::metrics
