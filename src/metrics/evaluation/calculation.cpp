#include "metrics/evaluation/calculation.hpp"

#include <algorithm>
#include <span>

#include "metrics/definition/expression.hpp"

namespace memroof::metrics {
namespace {

Outcome counter_in(const PassTotals& pass, std::size_t counter) {
  const CounterTotal& total = pass.counters[counter];
  return {.value = total.value,
          .pass_ns = pass.time_ns,
          .coverage_pct = total.coverage_pct,
          .counted = true,
          .extrapolated = total.extrapolated};
}

void inherit(Outcome& result, const Outcome& input) {
  result.coverage_pct = std::min(result.coverage_pct, input.coverage_pct);
  result.counted |= input.counted;
  result.mixed_passes |= input.mixed_passes;
  result.clamped |= input.clamped;
  result.extrapolated |= input.extrapolated;
}

}  // namespace

Calculation::Calculation(std::shared_ptr<const Machine> machine, Totals totals)
    : machine_(std::move(machine)), totals_(std::move(totals)), outcomes_(chip().metrics.size()) {
  if (counted()) run_checks();
}

void Calculation::run_checks() {
  for (const Check& check : chip().checks) {
    const Outcome verdict = of_formula(check.when);
    if (!verdict.known() || verdict.value == 0) continue;
    problems_.push_back({check.problem, check.text});
    for (const Operand& operand : check.discarded) discard(operand, check.text);
  }
}

void Calculation::discard(const Operand& operand, const std::string& reason) {
  discarded_[{operand.kind, operand.index}] = &reason;
  if (operand.kind == Operand::Kind::counter) {
    for (PassTotals& pass : totals_.passes) pass.counters[operand.index] = {};
  }
  std::ranges::fill(outcomes_, std::nullopt);
}

const std::string* Calculation::discarded(const Operand& operand) const {
  const auto found = discarded_.find({operand.kind, operand.index});
  return found == discarded_.end() ? nullptr : found->second;
}

const Outcome& Calculation::of_metric(std::size_t index) {
  std::optional<Outcome>& outcome = outcomes_[index];
  if (!outcome) {
    const bool ruled_out = discarded_.contains({Operand::Kind::metric, index});
    outcome = ruled_out ? Outcome{} : of_first(chip().metrics[index].formulas);
  }
  return *outcome;
}

double Calculation::time_ns(const Outcome& outcome) const {
  return totals_.time_ns > 0 ? totals_.time_ns : outcome.pass_ns;
}

Outcome Calculation::of_first(const std::vector<Formula>& alternatives) {
  for (const Formula& formula : alternatives) {
    if (const Outcome outcome = of_formula(formula); outcome.known()) return outcome;
  }
  return {};
}

Outcome Calculation::of_operand(const Operand& operand) {
  switch (operand.kind) {
    case Operand::Kind::metric:
      return of_metric(operand.index);
    case Operand::Kind::fact:
      return {machine_->hardware.fact(operand.name).value_or(no_value)};
    case Operand::Kind::calls:
      return {totals_.calls};
    case Operand::Kind::time:
      if (totals_.time_ns > 0) return {totals_.time_ns};
      [[fallthrough]];
    case Operand::Kind::pass_time:
      for (const PassTotals& pass : totals_.passes) {
        if (pass.time_ns > 0) return {pass.time_ns};
      }
      break;
    case Operand::Kind::counter:
      for (const PassTotals& pass : totals_.passes) {
        if (const Outcome found = counter_in(pass, operand.index); found.known()) return found;
      }
      break;
  }
  return {};
}

Outcome Calculation::of_formula(const Formula& formula) {
  if (!has_inputs(formula)) return {};
  for (const PassTotals& pass : totals_.passes) {
    if (!formula.across_passes && holds(pass, formula)) return compute(formula, &pass);
  }
  Outcome outcome = compute(formula, nullptr);
  outcome.mixed_passes = outcome.counted && totals_.passes.size() > 1;
  return outcome;
}

// Optional operands may be missing, but not every counted one.
bool Calculation::has_inputs(const Formula& formula) {
  bool any_missing = false;
  bool any_counted = false;
  for (const Operand& operand : formula.operands) {
    const Outcome input = of_operand(operand);
    if (!input.known() && !operand.optional) return false;
    any_missing |= !input.known();
    any_counted |= input.known() && input.counted;
  }
  return any_counted || !any_missing;
}

bool Calculation::holds(const PassTotals& pass, const Formula& formula) {
  return std::ranges::all_of(formula.operands, [&](const Operand& operand) {
    if (operand.kind == Operand::Kind::counter) {
      return counter_in(pass, operand.index).known() ||
             (operand.optional && !of_operand(operand).known());
    }
    if (operand.kind != Operand::Kind::metric) return true;
    const Outcome& input = of_metric(operand.index);
    return !input.counted || (!input.mixed_passes && holds(pass, *input.formula));
  });
}

Outcome Calculation::operand_in(const Operand& operand, const PassTotals* pass) {
  if (pass == nullptr) return of_operand(operand);
  if (operand.kind == Operand::Kind::counter) return counter_in(*pass, operand.index);
  const Outcome anywhere = of_operand(operand);
  // With one pass there is no other to have been chosen.
  if (!anywhere.counted || totals_.passes.size() == 1) return anywhere;
  // A formula's own condition may rule it out in this pass, and leave a later alternative.
  const std::vector<Formula>& formulas = chip().metrics[operand.index].formulas;
  for (const Formula& formula : std::span(formulas).subspan(anywhere.formula - formulas.data())) {
    if (!has_inputs(formula) || !holds(*pass, formula)) continue;
    if (const Outcome here = compute(formula, pass); here.known()) return here;
  }
  return {};
}

Outcome Calculation::compute(const Formula& formula, const PassTotals* pass) {
  Outcome result{.formula = &formula};
  std::vector<double> values(formula.operands.size());
  double summed_ns = 0;
  double timed_inputs = 0;
  bool part_missing = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Outcome input = operand_in(formula.operands[i], pass);
    values[i] = input.known() || !formula.operands[i].optional ? input.value : 0;
    part_missing |= !input.known() && formula.operands[i].kind == Operand::Kind::metric;
    if (!input.known()) continue;
    inherit(result, input);
    if (!input.counted || !(input.pass_ns > 0)) continue;
    summed_ns += input.pass_ns;
    ++timed_inputs;
  }
  result.pass_ns = summed_ns / timed_inputs;
  for (std::size_t i = 0; i < values.size() && result.counted; ++i) {
    if (formula.operands[i].kind == Operand::Kind::time) values[i] = time_ns(result);
    if (formula.operands[i].kind == Operand::Kind::pass_time) values[i] = result.pass_ns;
  }
  const auto [value, clamped] = formula.expression->evaluate(values);
  // "At least 0" says nothing, and would be read as 0.
  result.value = value == 0 && part_missing ? no_value : value;
  result.clamped |= clamped;
  return result;
}

}  // namespace memroof::metrics
