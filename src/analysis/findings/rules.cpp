#include "analysis/findings/rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/roofline/roofline.hpp"
#include "support/units.hpp"

namespace memroof::analysis::findings {

std::string RuleInput::worded(std::string_view text) const {
  const devices::Vendor& words = vendor();
  return fmt::format(fmt::runtime(text), fmt::arg("wave", words.wave), fmt::arg("unit", words.unit),
                     fmt::arg("lds", words.lds), fmt::arg("scratch_memory", words.scratch_memory));
}

Figures RuleInput::figures(const Figures& more) const {
  Figures all{{"calls", calls()}, {"time_ns", kernel.time_ns}};
  if (!kernel.roofline.roofs.empty())
    all.emplace_back("pct_of_roof", kernel.roofline.roofs.front().pct);
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

bool RuleInput::near_a_roof() const {
  const auto& roofs = kernel.roofline.roofs;
  return kernel.bound != Bound::launch && !roofs.empty() &&
         roofs.front().nearness() >= roofline::limiting_nearness;
}

bool RuleInput::limited_by_instructions() const {
  constexpr double least_memory_wait_pct = 25;
  const auto wait_pct = evidence.value(metrics::id::memory_wait_pct);
  return kernel.bound == Bound::compute ||
         (kernel.bound == Bound::latency && wait_pct && *wait_pct < least_memory_wait_pct);
}

std::optional<double> RuleInput::time_to_roof_ns() const {
  return kernel.time_ns ? std::optional(*kernel.time_ns * roofline::slack_of(kernel))
                        : std::nullopt;
}

std::string RuleInput::bytes_a_call(double bytes) const {
  return support::format_bytes(bytes / calls()) + (kernel.calls > 1 ? " a call" : "");
}

std::optional<double> RuleInput::saving_without(double share, Level from,
                                                std::optional<double> useful_bytes) const {
  if (!kernel.time_ns) return std::nullopt;
  double kept = std::max(1 - share, roofline::least_call_ns * calls() / *kernel.time_ns);
  for (const Roof& roof : kernel.roofline.roofs) {
    // A pipe's busy share includes replays of the very instructions that a fix would remove.
    if (roof.bound == Bound::compute && roof.limit) kept = std::max(kept, roof.nearness());
  }
  for (const auto level : all_levels) {
    const Roof* roof = kernel.roofline.roof(bound_at[level]);
    if (level <= from || roof == nullptr) continue;
    const double bytes = bytes_at(level).value_or(0);
    const double needed = useful_bytes && bytes > *useful_bytes ? *useful_bytes / bytes : 1;
    kept = std::max(kept, roof->nearness() * needed);
  }
  return *kernel.time_ns * std::max(0.0, 1 - kept);
}

std::string share_of(const Roof& roof) {
  const std::string pct =
      roof.pct < 0.1 ? "under 0.1%" : fmt::format("{:.{}f}%", roof.pct, roof.pct < 9.95 ? 1 : 0);
  const std::string cause =
      roof.excess_cause.empty() ? "" : fmt::format(" ({})", roof.excess_cause);
  if (roof.measured())
    return fmt::format("{} of the measured {} ceiling{}", pct, roof.label, cause);
  return fmt::format("{} of the {}{} peak{}", pct, roof.label, roof.of_busiest_unit ? "'s" : "",
                     cause);
}

}  // namespace memroof::analysis::findings
