// What the order of the intensities means. A cache passes on only what it cannot serve, so bytes
// normally shrink on the way out, and intensity grows: L1 <= L2 <= HBM.

#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings/rules.hpp"
#include "devices/properties.hpp"
#include "support/units.hpp"

namespace memroof::analysis::findings {
namespace {

constexpr double least_reuse = 1.1;
constexpr double least_inversion = 1.01;
constexpr double least_harmless_inversion = 1.1;
constexpr double largest_factor = 1000;
// Instructions, constants and the launch's own commands, where no counter gives them.
constexpr double fixed_bytes_a_call = 256e3;
// A cause must explain this much of the excess to be named.
constexpr double telling_share = 2.0 / 3;

// The most that can lie dirty in L2 when the calls begin or end.
double dirty_bytes_limit(const RuleInput& input) {
  constexpr double largest_l2_bytes = 128 << 20;
  return input.calls() *
         input.hardware.fact(devices::property::l2_bytes).value_or(largest_l2_bytes);
}

std::string factor_text(double factor) {
  if (factor >= largest_factor) return "over 1,000x";
  return fmt::format("{:.{}f}x", factor, factor < 1.1 ? 2 : (factor < 10 ? 1 : 0));
}

double inflation_of(const RuleInput& input, const Traffic& l2) {
  return l2.upper_bound ? input.vendor().l2_upper_bound_overcount : 1;
}

// The bytes that L2 certainly served itself.
double absorbed_by_l2(const RuleInput& input, const Traffic& l2, const Traffic& hbm) {
  const double doubt = l2.error_bytes.value_or(0) + hbm.error_bytes.value_or(0);
  const double dirty = dirty_bytes_limit(input);
  const double inflation = inflation_of(input, l2);
  if (!l2.read_bytes || !l2.write_bytes || !hbm.read_bytes || !hbm.write_bytes) {
    const double asked = *l2.bytes / inflation;
    const double written = input.evidence.value(metrics::id::l1_write_bytes).value_or(asked);
    return asked - *hbm.bytes - std::min(dirty, written) - doubt;
  }
  const double written = *l2.write_bytes / (inflation * input.vendor().l2_write_overcount);
  return *l2.read_bytes / inflation - *hbm.read_bytes +
         std::max(0.0, written - *hbm.write_bytes - dirty) - doubt;
}

std::optional<double> l2_reuse(const RuleInput& input) {
  if (!input.bytes_at(Level::l2) || !input.bytes_at(Level::hbm)) return std::nullopt;
  const Traffic& l2 = *input.kernel.traffic[Level::l2];
  const Traffic& hbm = *input.kernel.traffic[Level::hbm];
  const double absorbed = absorbed_by_l2(input, l2, hbm);
  if (absorbed <= 0 || *l2.bytes < least_reuse * *hbm.bytes) return std::nullopt;
  const double asked = *l2.bytes / inflation_of(input, l2);
  const double factor = asked / std::max(asked - absorbed, 1.0);
  return factor >= least_reuse ? std::optional(factor) : std::nullopt;
}

std::optional<double> l1_reuse(const RuleInput& input) {
  // A plain copy on AMD makes lookups worth up to four times its bytes.
  constexpr double lookups_a_byte = 4;
  if (!input.bytes_at(Level::l1) || input.bytes_at(Level::l2).value_or(0) <= 0) return std::nullopt;
  const Traffic& l1 = *input.kernel.traffic[Level::l1];
  const Traffic& l2 = *input.kernel.traffic[Level::l2];
  const double asked =
      *l1.bytes / (l1.upper_bound ? lookups_a_byte : 1) - l1.error_bytes.value_or(0);
  const double factor = asked / (*l2.bytes + l2.error_bytes.value_or(0));
  return factor >= least_reuse ? std::optional(factor) : std::nullopt;
}

struct Excess {
  double total = 0;
  double read = 0;
  double write = 0;
};

// With only a total at L2, the writes that an earlier kernel could have left are taken first.
Excess excess_beyond_l2(const RuleInput& input, const Traffic& l2, const Traffic& hbm) {
  const double total = *hbm.bytes - *l2.bytes;
  double write = std::min({total, hbm.write_bytes.value_or(0), dirty_bytes_limit(input)});
  if (l2.write_bytes && hbm.write_bytes) {
    write = std::clamp(*hbm.write_bytes - *l2.write_bytes, 0.0, total);
  }
  return {total, total - write, write};
}

struct Cause {
  std::string text;
  std::string evidence;
  bool can_be_fixed = false;
};

// Causes that lie in the counting, or are bounded in bytes, come before those in the kernel.
std::optional<Cause> harmless_cause(const RuleInput& input, const Excess& excess) {
  namespace id = metrics::id;
  const auto scalar = input.evidence.value(id::scalar_l2_bytes);
  const double fixed = std::min(excess.read, scalar.value_or(fixed_bytes_a_call * input.calls()));
  const double left_over = std::min(excess.write, dirty_bytes_limit(input));
  if (fixed + left_over >= telling_share * excess.total && fixed >= left_over) {
    return Cause{
        "Instruction, scalar and command fetches reach HBM but are not counted as "
        "requests to L2. This is harmless, and fades as the kernel grows.",
        scalar ? "such fetches ask L2 for " + input.bytes_a_call(*scalar) : ""};
  }
  if (fixed + left_over >= telling_share * excess.total) {
    return Cause{
        "The kernel evicts what earlier kernels wrote and left in L2. Those writes are not its "
        "own, and they cannot exceed the size of L2.",
        "HBM writes exceed the kernel's own by " + input.bytes_a_call(excess.write)};
  }
  const auto foreign = input.evidence.value(id::l2_foreign_requests_pct).value_or(0);
  if (foreign <= 100 &&
      foreign / 100 * *input.bytes_at(Level::hbm) >= telling_share * excess.total &&
      input.vendor().counts_foreign_requests) {
    return Cause{"Other work used the device while the counters ran. Count again on an idle GPU.",
                 fmt::format("{:.0f}% of L2's requests are not from this kernel", foreign)};
  }
  return std::nullopt;
}

Cause cause_of(const RuleInput& input, const Traffic& l2, const Excess& excess) {
  if (auto cause = harmless_cause(input, excess)) return *cause;
  constexpr double slack = 1.1;
  const double l2_reads = l2.read_bytes.value_or(*l2.bytes);
  const double fill = input.evidence.value(metrics::id::l2_fill_per_request).value_or(1);
  if (excess.read >= telling_share * excess.total && excess.read <= slack * (fill - 1) * l2_reads) {
    return {
        "Reads are sparse: HBM delivers a whole block for each smaller request, and the rest "
        "is never used. Make neighbouring threads read neighbouring addresses, or pack the "
        "fields that are used.",
        fmt::format("reads fetch {:.1f} times what they ask for", 1 + excess.read / l2_reads),
        true};
  }
  if (excess.read >= telling_share * excess.total &&
      excess.read <= slack * l2.write_bytes.value_or(0)) {
    return {"Lines that are only partly written may have to be read first. Write whole lines.",
            "HBM reads exceed the kernel's own by " + input.bytes_a_call(excess.read), true};
  }
  if (excess.write >= telling_share * excess.total &&
      excess.write <= slack * l2.write_bytes.value_or(0)) {
    return {
        "Writes are sparse: HBM takes a whole block for each smaller write. Make neighbouring "
        "threads write neighbouring addresses.",
        "HBM writes exceed the kernel's own by " + input.bytes_a_call(excess.write), true};
  }
  return {
      "No counter shows why. The cause may be other work on the device, or a kernel that differs "
      "between counter passes. Count again on an idle GPU.",
      ""};
}

}  // namespace

std::optional<Finding> normal_order(const RuleInput& input) {
  const auto in_l1 = l1_reuse(input);
  const auto in_l2 = l2_reuse(input);
  if ((!in_l1 && !in_l2) || !input.kernel.phases.empty()) return std::nullopt;
  std::string text;
  std::string evidence;
  if (in_l2) {
    const double l2_bytes = *input.bytes_at(Level::l2);
    const double hbm_bytes = *input.bytes_at(Level::hbm);
    const double gap = l2_bytes / std::max(hbm_bytes, 1.0);
    const bool in_doubt = gap > least_reuse * *in_l2 && *in_l2 < largest_factor;
    text = fmt::format(
        "L2 absorbed {}{}: it served data that was reused, or left by an earlier kernel. Intensity "
        "at L2 is therefore below that at HBM, which is the normal order.",
        in_doubt ? factor_text(*in_l2) + " to " : "", factor_text(gap));
    evidence =
        fmt::format("L2 was asked for {} and HBM moved {}{}",
                    support::format_bytes(l2_bytes / input.calls()), input.bytes_a_call(hbm_bytes),
                    in_doubt ? "; the lower factor sets aside writes that may still lie in L2, and "
                               "any doubt in the counts"
                             : "");
  }
  if (in_l1) {
    const bool lookups = input.kernel.traffic[Level::l1]->upper_bound;
    const auto factor = fmt::format("{}{}", lookups ? "at least " : "", factor_text(*in_l1));
    text += in_l2 ? fmt::format(" L1 absorbed {} before it.", factor)
                  : fmt::format(
                        "L1 absorbed {}: it served data that was reused. Intensity at L1 "
                        "is therefore below that at L2, which is the normal order.",
                        factor);
    evidence = fmt::format(
        "L1 {} {}; {}", lookups ? "looked up" : "was asked for",
        support::format_bytes(*input.bytes_at(Level::l1) / input.calls()),
        in_l2 ? evidence : "L2 was asked for " + input.bytes_a_call(*input.bytes_at(Level::l2)));
  }
  return Finding{.id = "intensity-order-normal"_id,
                 .text = text,
                 .evidence = evidence,
                 .figures = input.figures({{"l1_reuse", in_l1}, {"l2_reuse", in_l2}})};
}

std::optional<Finding> inverted_order(const RuleInput& input) {
  if (input.bytes_at(Level::l2).value_or(0) <= 0 || !input.bytes_at(Level::hbm))
    return std::nullopt;
  const Traffic& l2 = *input.kernel.traffic[Level::l2];
  const Traffic& hbm = *input.kernel.traffic[Level::hbm];
  const double doubt = l2.error_bytes.value_or(0) + hbm.error_bytes.value_or(0);
  if (*hbm.bytes - doubt < least_inversion * *l2.bytes) return std::nullopt;

  const Excess excess = excess_beyond_l2(input, l2, hbm);
  const Cause cause = cause_of(input, l2, excess);
  if (!cause.can_be_fixed && *hbm.bytes < least_harmless_inversion * *l2.bytes) return std::nullopt;
  const std::string effect =
      "HBM moves more than L2 is asked for, which inverts the order of the intensities.";
  Finding finding{"intensity-order-inverted"_id,
                  cause.can_be_fixed ? cause.text + " " + effect : effect + " " + cause.text,
                  fmt::format("L2 was asked for {} and HBM moved {} ({}){}{}",
                              support::format_bytes(*l2.bytes / input.calls()),
                              input.bytes_a_call(*hbm.bytes), factor_text(*hbm.bytes / *l2.bytes),
                              cause.evidence.empty() ? "" : "; ", cause.evidence),
                  cause.can_be_fixed
                      ? input.saving_without(excess.total / *hbm.bytes, Level::hbm, std::nullopt)
                      : std::nullopt};
  finding.figures = input.figures({{"l2_bytes", l2.bytes}, {"hbm_bytes", hbm.bytes}});
  // A sparse request is seldom fully used itself, which only the counts of loads would show.
  finding.may_save_more = cause.can_be_fixed && !input.evidence.value(metrics::id::load_used_pct) &&
                          !input.evidence.value(metrics::id::load_bytes_per_lane);
  return finding;
}

std::string order_note(const RuleInput& input) {
  if (input.bytes_at(Level::l2).value_or(0) <= 0 || !input.bytes_at(Level::hbm)) return {};
  if (l2_reuse(input) || inverted_order(input)) return {};
  const double gap = *input.bytes_at(Level::l2) / std::max(*input.bytes_at(Level::hbm), 1.0);
  if (gap < 1 / least_harmless_inversion) return {};
  if (gap < least_reuse)
    return "L2 and HBM move about the same bytes: the data streams through L2.";
  return "HBM moves less than L2 is asked for, but writes that still lie in L2 when a call ends, "
         "or doubt in the counts, can explain that.";
}

}  // namespace memroof::analysis::findings
