// Findings about how threads address memory.

#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings/rules.hpp"
#include "support/units.hpp"

namespace memroof::analysis::findings {
namespace {

// Bytes fetched or stored that no thread asked for.
struct Waste {
  double bytes = 0;
  std::string evidence;
};

struct AccessKind {
  std::string_view name;
  std::string_view used_pct;
  std::string_view bytes_per_lane;
  Known<double> Traffic::* bytes;
};

constexpr AccessKind loads{"loads", metrics::id::load_used_pct, metrics::id::load_bytes_per_lane,
                           &Traffic::read_bytes};
constexpr AccessKind stores{"stores", metrics::id::store_used_pct,
                            metrics::id::store_bytes_per_lane, &Traffic::write_bytes};

// The first level whose traffic is counted in what was fetched, and split by access.
Level level_of_fetches(const RuleInput& input) {
  const auto& l1 = input.kernel.traffic[Level::l1];
  return l1 && !l1->upper_bound && l1->read_bytes ? Level::l1 : Level::l2;
}

Waste waste_in(const RuleInput& input, const AccessKind& access) {
  constexpr double most_used_pct = 60;
  constexpr double widest_access_bytes = 16;
  constexpr double least_proof = 1.25;  // a misaligned stream of the widest accesses stays below
  const auto& traffic = input.kernel.traffic[level_of_fetches(input)];
  const double fetched = traffic ? ((*traffic).*access.bytes).value_or(0) : 0;
  if (const auto used = input.evidence.value(access.used_pct); used > 0) {
    if (*used > most_used_pct) return {};
    return {fetched * (1 - *used / 100),
            fmt::format("{} use {:.0f}% of the bytes that they move", access.name, *used)};
  }
  const double per_lane = input.evidence.value(access.bytes_per_lane).value_or(0);
  if (per_lane < least_proof * widest_access_bytes) return {};
  return {fetched * (1 - widest_access_bytes / per_lane),
          fmt::format("{} move {:.0f} bytes a thread where 16 is the widest access", access.name,
                      per_lane)};
}

}  // namespace

std::optional<Finding> poor_coalescing(const RuleInput& input) {
  constexpr double least_share = 0.2;
  const Level level = level_of_fetches(input);
  const double bytes = input.bytes_at(level).value_or(0);
  const Waste in_loads = waste_in(input, loads);
  const Waste in_stores = waste_in(input, stores);
  const double wasted = in_loads.bytes + in_stores.bytes;
  if (bytes <= 0 || wasted < least_share * bytes) return std::nullopt;
  const bool both = !in_loads.evidence.empty() && !in_stores.evidence.empty();
  return Finding{
      .id = "poor-coalescing"_id,
      .text = input.worded(
          "Accesses are poorly coalesced: the threads of a {wave} touch scattered addresses, so "
          "most of each line is moved for nothing. Make neighbouring threads use neighbouring "
          "addresses (a structure of arrays, or a transpose through {lds})."),
      .evidence = fmt::format("{}{}{}", in_loads.evidence, both ? "; " : "", in_stores.evidence),
      .saving_ns = input.saving_without(wasted / bytes, level, bytes - wasted),
      .figures = input.figures({{"moved_bytes", bytes}, {"unused_bytes", wasted}})};
}

std::optional<Finding> bank_conflicts(const RuleInput& input) {
  constexpr double least_conflict_pct = 20;
  constexpr double least_busy_pct = 10;
  const double conflict_pct = input.evidence.value(metrics::id::lds_conflict_pct).value_or(0);
  const auto busy_pct = input.evidence.value(metrics::id::lds_busy_pct);
  if (conflict_pct < least_conflict_pct || conflict_pct > 100) return std::nullopt;
  if (busy_pct && *busy_pct < least_busy_pct) return std::nullopt;
  std::string evidence =
      fmt::format("conflicts take {:.0f}% of {} cycles", conflict_pct, input.vendor().lds);
  const double busy_share = std::min(busy_pct.value_or(100), 100.0) / 100;
  if (busy_pct)
    evidence +=
        fmt::format(", and {} is busy {:.0f}% of the time", input.vendor().lds, 100 * busy_share);
  // NVIDIA's L1 is the same unit as its shared memory, so only the levels beyond it set a floor.
  return Finding{
      .id = "bank-conflicts"_id,
      .text = input.worded("Threads collide on {lds} banks, and their accesses run one after "
                           "another. Pad each row by one element, or swizzle the index."),
      .evidence = evidence,
      .saving_ns = input.saving_without(busy_share * conflict_pct / 100, Level::l1, std::nullopt),
      .figures = input.figures({{"conflict_pct", conflict_pct}, {"lds_busy_pct", busy_pct}})};
}

std::optional<Finding> register_spills(const RuleInput& input) {
  constexpr double least_share = 0.05;
  const profile::Shape& shape = input.kernel.shapes.front().shape;
  const auto spilled = input.evidence.value(metrics::id::spill_bytes);
  const double l1_bytes = input.bytes_at(Level::l1).value_or(0);
  Finding finding{
      .id = "register-spills"_id,
      .text = input.worded(
          "Registers spill to {scratch_memory}, or a thread indexes a private array. Relax the "
          "launch bounds, unroll less, or index such arrays with constants."),
      .figures = input.figures({{"scratch_bytes", shape.scratch_bytes}, {"spill_bytes", spilled}})};
  if (!spilled || l1_bytes <= 0) {
    if (shape.scratch_bytes.value_or(0) == 0 || spilled == 0) return std::nullopt;
    finding.evidence =
        fmt::format("each thread has {} of {}; how much it uses was not counted",
                    support::format_bytes(*shape.scratch_bytes), input.vendor().scratch);
    return finding;
  }
  const double share = std::min(*spilled / l1_bytes, 1.0);
  if (share < least_share) return std::nullopt;
  finding.evidence = fmt::format("{} traffic is {}, {:.0f}% of all at L1", input.vendor().scratch,
                                 input.bytes_a_call(*spilled), 100 * share);
  finding.saving_ns = input.saving_without(share, Level::l1, l1_bytes * (1 - share));
  return finding;
}

}  // namespace memroof::analysis::findings
