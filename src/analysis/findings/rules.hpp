#pragma once

#include <optional>
#include <string>

#include "analysis/kernel_result.hpp"
#include "analysis/measure/measurement.hpp"

namespace memroof::analysis::findings {

// What a rule looks at.
struct RuleInput {
  const KernelResult& kernel;
  const measure::Evidence& evidence;
  const devices::Hardware& hardware;

  [[nodiscard]] const devices::Vendor& vendor() const { return hardware.traits(); }
  // A literal text with {wave}, {unit}, {lds} and {scratch_memory} put in the vendor's words.
  [[nodiscard]] std::string worded(std::string_view text) const;
  // The calls, their time and their nearest roof, with more figures.
  [[nodiscard]] Figures figures(const Figures& more = {}) const;

  [[nodiscard]] double calls() const { return static_cast<double>(kernel.calls); }
  [[nodiscard]] std::optional<double> bytes_at(Level level) const {
    return kernel.traffic[level] ? kernel.traffic[level]->bytes : Known<double>();
  }
  [[nodiscard]] bool near_a_roof() const;
  // Whether the time goes into instructions, so that no change in its traffic would matter.
  [[nodiscard]] bool limited_by_instructions() const;
  [[nodiscard]] std::optional<double> time_to_roof_ns() const;

  // "1.07 GB", or "201 MB a call" where there are several.
  [[nodiscard]] std::string bytes_a_call(double bytes) const;

  // The most that removing `share` of the kernel's traffic or cycles saves. The kernel must still
  // be launched, do its arithmetic, and move `useful_bytes` (all its bytes, if none are given)
  // through the levels beyond `from`.
  [[nodiscard]] std::optional<double> saving_without(double share, Level from,
                                                     std::optional<double> useful_bytes) const;
};

// "63% of the HBM peak", "91% of the measured L2 ceiling"
std::string share_of(const Roof& roof);

// Each rule gives its finding, if the kernel shows it.
using Rule = std::optional<Finding> (*)(const RuleInput&);

std::optional<Finding> normal_order(const RuleInput& input);
std::optional<Finding> inverted_order(const RuleInput& input);
std::optional<Finding> poor_coalescing(const RuleInput& input);
std::optional<Finding> bank_conflicts(const RuleInput& input);
std::optional<Finding> register_spills(const RuleInput& input);
std::optional<Finding> too_few_waves(const RuleInput& input);
std::optional<Finding> several_phases(const RuleInput& input);
std::optional<Finding> limit(const RuleInput& input);

// What it means that neither order of the intensities was found between L2 and HBM, or empty.
std::string order_note(const RuleInput& input);

}  // namespace memroof::analysis::findings
