#pragma once

#include <cmath>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "devices/hardware.hpp"
#include "metrics/chip.hpp"
#include "metrics/evaluation/totals.hpp"
#include "metrics/plan.hpp"
#include "metrics/readings.hpp"

namespace memroof::metrics {

// A device with the definitions that apply to it.
struct Machine {
  std::shared_ptr<const Chip> chip;
  devices::Hardware hardware;
  // For each of the chip's counters, the least plan that collects it, if any does.
  std::vector<std::optional<Goal>> collected_by;
  std::vector<std::string> refused_counters;  // `record` asked for them, and got none
};

// The number that a formula or a name gave, without any words.
struct Outcome {
  double value = no_value;
  double pass_ns = no_value;  // the mean over the passes that its counters came from
  double coverage_pct = 100;
  const Formula* formula = nullptr;
  bool counted = false;  // it rests on counters, and not on device facts alone
  bool mixed_passes = false;
  bool clamped = false;
  bool extrapolated = false;

  [[nodiscard]] bool known() const { return std::isfinite(value); }
};

// Works out metrics from counter totals. A metric takes its first alternative whose counters were
// read in any pass, and then takes them all from one pass if some pass holds them all.
class Calculation {
 public:
  Calculation(std::shared_ptr<const Machine> machine, Totals totals);

  const Outcome& of_metric(std::size_t index);
  Outcome of_operand(const Operand& operand);
  Outcome of_first(const std::vector<Formula>& alternatives);

  // What a rate of this outcome is over.
  [[nodiscard]] double time_ns(const Outcome& outcome) const;

  // The text of the check that ruled a counter or a metric out, or null.
  [[nodiscard]] const std::string* discarded(const Operand& operand) const;

  [[nodiscard]] const Machine& machine() const { return *machine_; }
  [[nodiscard]] const Chip& chip() const { return *machine_->chip; }
  [[nodiscard]] bool counted() const { return !totals_.passes.empty(); }
  [[nodiscard]] double left_out_pct() const { return totals_.left_out_pct; }
  [[nodiscard]] const std::vector<Diagnostic>& problems() const { return problems_; }

 private:
  void run_checks();
  void discard(const Operand& operand, const std::string& reason);

  Outcome of_formula(const Formula& formula);
  bool has_inputs(const Formula& formula);
  bool holds(const PassTotals& pass, const Formula& formula);
  // From one pass or, with none, each operand from its own.
  Outcome compute(const Formula& formula, const PassTotals* pass);
  Outcome operand_in(const Operand& operand, const PassTotals* pass);

  std::shared_ptr<const Machine> machine_;
  Totals totals_;
  std::vector<std::optional<Outcome>> outcomes_;
  std::vector<Diagnostic> problems_;
  std::map<std::pair<Operand::Kind, std::size_t>, const std::string*> discarded_;
};

}  // namespace memroof::metrics
