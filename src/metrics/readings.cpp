#include "metrics/readings.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "devices/properties.hpp"
#include "metrics/evaluation/calculation.hpp"
#include "metrics/evaluation/unknown_reason.hpp"

namespace memroof::metrics {
namespace {

Exactness combined(Exactness a, Exactness b) {
  if (a == Exactness::exact || a == b) return b;
  return b == Exactness::exact ? a : Exactness::estimate;
}

void add_once(std::vector<std::string>& list, const std::string& text) {
  if (!text.empty() && std::ranges::count(list, text) == 0) list.push_back(text);
}

// Collects the bound and the remarks of a known value, from all the formulas that went into it.
class Remarks {
 public:
  Remarks(Calculation& calculation, Reading& reading)
      : calculation_(calculation), reading_(reading) {}

  void gather(std::size_t index) {
    gather(index, true);
    if (left_out_.empty()) return;
    Reading part;
    explain_unknown(calculation_, *left_out_.front(), part);
    std::vector<std::string_view> names;
    names.reserve(left_out_.size());
    for (const Operand* operand : left_out_) names.emplace_back(operand->name);
    std::string text = fmt::format("It leaves out {}: {}", fmt::join(names, ", "), part.unknown);
    reading_.caveats.push_back(text.ends_with('.') ? text : text + ".");
  }

 private:
  // `direct`: the value grows with this metric, so what is said of the metric holds for it too.
  void gather(std::size_t index, bool direct) {
    const Metric& metric = calculation_.chip().metrics[index];
    const Formula& formula = *calculation_.of_metric(index).formula;
    if (direct) {
      add_once(reading_.caveats, metric.caveat);
      add_once(reading_.corrections, metric.correction);
    }
    add_once(reading_.caveats, formula.caveat);
    weaken(combined(metric.bound, formula.bound), direct);
    for (const Operand& operand : formula.operands) {
      if (!calculation_.of_operand(operand).known()) {
        if (operand.kind != Operand::Kind::metric) continue;
        left_out_.push_back(&operand);
        weaken(Exactness::lower, direct && formula.increasing);
      } else if (operand.kind == Operand::Kind::metric) {
        gather(operand.index, direct && formula.increasing);
      }
    }
  }

  void weaken(Exactness bound, bool direct) {
    if (bound == Exactness::exact) return;
    reading_.bound = combined(reading_.bound, direct ? bound : Exactness::estimate);
  }

  Calculation& calculation_;
  Reading& reading_;
  std::vector<const Operand*> left_out_;
};

// Passes over formulas that only give another metric a second name.
const Formula& innermost(Calculation& calculation, const Formula& formula) {
  const bool alias = formula.operands.size() == 1 && formula.text == formula.operands[0].name &&
                     formula.operands[0].kind == Operand::Kind::metric;
  return alias ? innermost(calculation, *calculation.of_operand(formula.operands[0]).formula)
               : formula;
}

// Notes what a peak rests on.
void trace_peak(Calculation& calculation, const Formula& formula, devices::Peak& peak) {
  const devices::Hardware& hardware = calculation.machine().hardware;
  peak.unconfirmed |= formula.unconfirmed;
  for (const Operand& operand : formula.operands) {
    const Outcome input = calculation.of_operand(operand);
    if (!input.known()) continue;
    if (operand.kind == Operand::Kind::metric) trace_peak(calculation, *input.formula, peak);
    if (operand.kind != Operand::Kind::fact) continue;
    const devices::Fact& fact = hardware.facts.at(operand.name);
    peak.unconfirmed |= fact.unconfirmed;
    peak.assumes_top_clock |= operand.name.ends_with("clock_hz");
    if (operand.name.ends_with("_per_s")) peak.source = fact.source;
    if (operand.name == devices::property::hbm_peak_bytes_per_s && hardware.hbm_peak) {
      peak.basis = hardware.hbm_peak->basis;
    }
  }
}

}  // namespace

Readings::Readings(std::shared_ptr<Calculation> calculation)
    : calculation_(std::move(calculation)) {}

bool Readings::counted() const { return calculation_->counted(); }
double Readings::left_out_pct() const { return calculation_->left_out_pct(); }
const std::vector<Diagnostic>& Readings::problems() const { return calculation_->problems(); }
const Chip& Readings::chip() const { return calculation_->chip(); }
const devices::Hardware& Readings::hardware() const { return calculation_->machine().hardware; }

std::optional<double> Readings::value(std::string_view id) const {
  const auto entry = chip().metric_index.find(id);
  if (entry == chip().metric_index.end()) return std::nullopt;
  const Outcome& outcome = calculation_->of_metric(entry->second);
  return outcome.known() ? std::optional(outcome.value) : std::nullopt;
}

Reading Readings::get(std::string_view id) const {
  const auto entry = chip().metric_index.find(id);
  if (entry == chip().metric_index.end()) {
    return {.unknown = fmt::format("there is no metric '{}' for this device", id)};
  }
  Reading reading;
  const Outcome& outcome = calculation_->of_metric(entry->second);
  if (!outcome.known()) {
    explain_unknown(*calculation_, {Operand::Kind::metric, entry->first, entry->second}, reading);
    return reading;
  }
  reading.value = outcome.value;
  if (const double ns = calculation_->time_ns(outcome); ns > 0) reading.time_ns = ns;
  reading.coverage_pct = outcome.coverage_pct;
  reading.mixed_passes = outcome.mixed_passes;
  Remarks(*calculation_, reading).gather(entry->second);
  if (outcome.extrapolated) {
    reading.bound = Exactness::estimate;
    reading.caveats.emplace_back(
        "Some launch shapes were never counted; they are taken to run at the rate of the others.");
  }
  if (outcome.clamped) {
    reading.bound = Exactness::estimate;
    reading.caveats.emplace_back(
        "A part was counted above its whole, as happens when passes differ; the difference is "
        "taken as 0.");
  }
  return reading;
}

std::optional<devices::Peak> Readings::peak(std::string_view id) const {
  const Metric* metric = chip().find(id);
  if (metric == nullptr) return std::nullopt;
  const Outcome outcome = calculation_->of_first(metric->peaks);
  if (!outcome.known() || outcome.value <= 0) return std::nullopt;
  devices::Peak peak{.value = outcome.value};
  if (!outcome.formula->operands.empty())
    peak.basis = innermost(*calculation_, *outcome.formula).text;
  trace_peak(*calculation_, *outcome.formula, peak);
  if (peak.unconfirmed && !peak.basis.ends_with("(unconfirmed)")) peak.basis += " (unconfirmed)";
  return peak;
}

}  // namespace memroof::metrics
