#include <fmt/format.h>

#include "report/diff/diff_report.hpp"
#include "report/diff/words.hpp"
#include "report/numbers.hpp"
#include "report/text/cells.hpp"
#include "support/units.hpp"

namespace memroof::report::diff {
namespace {

using analysis::diff::Gated;
using analysis::diff::GateStatus;
using analysis::diff::Remark;

const Change& gated_change(const Gate& gate, const Row& row) {
  return gate.figure == Gated::time ? row.time_ns : row.bytes;
}

// "time a call +20% (100 us to 120 us; noise 1.0%)"
std::string growth_of(const Comparison& comparison, const Gate& gate, const Row& row) {
  const bool time = gate.figure == Gated::time;
  const Change& change = gated_change(gate, row);
  const auto amount = time ? support::format_time : support::format_bytes;
  std::string text = time ? "time" : memory_of(comparison) + " bytes";
  if (row.per_call) text += " a call";
  if (const auto pct = change.change_pct()) text += " " + signed_pct(*pct);
  text += fmt::format(" ({} to {}; noise {}", amount(*change.before), amount(*change.after),
                      change.noise_pct() ? format_pct(change.noise_pct()) : amount(change.noise));
  if (time && !row.has_spread) text += ", assumed for a single launch";
  if (row.recounted) {
    text += fmt::format("; calls went from {} to {}", support::format_count(row.before.calls),
                        support::format_count(row.after.calls));
  }
  return text + ")";
}

std::string subject_of(const Comparison& comparison, const Names& names, const Row& row) {
  std::string subject = names.of(row);
  if (comparison.per_device && row.matched_by) {
    subject += fmt::format(" on GPU {}", row.after.devices.front());
  }
  return subject;
}

}  // namespace

std::string gate_option(const Gate& gate) {
  return fmt::format("--fail-if-{} {:g}", gate.figure == Gated::time ? "slower" : "more-traffic",
                     gate.limit_pct);
}

std::string gate_outcome(const Gate& gate) {
  const auto of_judged = [&](std::size_t count) {
    return fmt::format("{} of {} {}", count, text::counted(gate.judged, "figure"),
                       count == 1 ? "is" : "are");
  };
  switch (gate.status) {
    case GateStatus::failed:
      return fmt::format("failed: {} over the limit.", of_judged(gate.over.size()));
    case GateStatus::no_data:
      return fmt::format("cannot tell: {}.", gate.missing);
    case GateStatus::within_noise:
      return fmt::format("cannot tell: {}. Record more steps{}{}.",
                         gate.unsure.empty() ? "noise could hide a change of that size"
                                             : "the job is over the limit, but perhaps by chance",
                         gate.host_noise ? ", judge the GPU's work alone with --ignore-idle" : "",
                         gate.unsure.empty() ? ", or raise the limit"
                                             : ", or lower --noise if this machine is steadier");
    case GateStatus::passed:
      break;
  }
  return fmt::format("passed: {} within the limit.", of_judged(gate.judged));
}

std::vector<Statement> gate_details(const Comparison& comparison, const Names& names,
                                    const Gate& gate) {
  std::vector<Statement> details;
  const auto add = [&](const std::vector<Remark>& remarks, std::string_view ending) {
    for (const auto& remark : remarks) {
      const Row& row = comparison.row(remark);
      const std::string growth =
          gated_change(gate, row).verdict ? growth_of(comparison, gate, row) : "";
      if (growth.empty() && gate.status == GateStatus::no_data) continue;  // the outcome says why
      details.push_back(
          {subject_of(comparison, names, row),
           fmt::format("{}{}{}{}.", growth, growth.empty() || ending.empty() ? "" : ", ", ending,
                       remark.reason)});
    }
  };
  add(gate.over, "");
  add(gate.unsure, "perhaps by chance");
  add(gate.blind, "too noisy to tell");
  add(gate.not_judged, "not judged: ");
  return details;
}

}  // namespace memroof::report::diff

namespace memroof::report {

std::vector<std::string> gate_messages(const analysis::diff::Comparison& comparison) {
  constexpr std::size_t most_details = 3;
  const diff::Names names(comparison);
  std::vector<std::string> messages;
  for (const auto& gate : comparison.gates) {
    if (gate.status == analysis::diff::GateStatus::passed) continue;
    messages.push_back(diff::gate_option(gate) + " " + diff::gate_outcome(gate));
    const auto details = diff::gate_details(comparison, names, gate);
    const std::size_t reasons = gate.over.size() + gate.unsure.size() + gate.blind.size();
    for (std::size_t i = 0; i < std::min({details.size(), reasons, most_details}); ++i) {
      messages.push_back("  " + details[i].joined());
    }
  }
  return messages;
}

}  // namespace memroof::report
