// The answer, and what qualifies it.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "report/diff/draft.hpp"
#include "report/numbers.hpp"
#include "report/text/cells.hpp"
#include "support/units.hpp"

namespace memroof::report::diff {
namespace {

using analysis::diff::GateStatus;
using analysis::diff::Input;
using support::format_count;
using text::bytes_cell;
using text::time_cell;

std::string input_phrase(const Input& input) {
  std::vector<std::string> models;
  for (const auto& device : input.devices) {
    const std::string& name = device.name.empty() ? device.arch : device.name;
    if (!name.empty() && std::ranges::count(models, name) == 0) models.push_back(name);
  }
  if (models.empty()) models.emplace_back("unnamed device");
  return fmt::format("{} ({}; {}{})", input.path, fmt::join(input.sources, ", "),
                     input.devices.size() > 1 ? fmt::format("{} x ", input.devices.size()) : "",
                     fmt::join(models, ", "));
}

void add_totals(const Draft& draft, Section& section) {
  const Row& total = draft.comparison.total;
  const auto add = [&](const std::string& label, const Change& change, auto spell, Cell noise,
                       Verdict better = Verdict::lower) {
    if (!change.before && !change.after) return;
    section.rows.push_back({{label},
                            {spell(change.before)},
                            {spell(change.after)},
                            change_cell(change, better),
                            std::move(noise)});
  };
  const auto rate = [](std::optional<double> value) {
    return value ? support::format_rate(*value) : "-";
  };
  const Comparison& comparison = draft.comparison;
  const bool by_step = comparison.unit == Unit::step;
  const auto add_time = [&](const char* label, const Row& row) {
    add(label, row.time_ns, time_cell, noise_cell(row.time_ns, !row.has_spread));
  };
  if (comparison.job_holds_idle) add_time(by_step ? "step" : "span", comparison.job);
  const bool only_kernels =
      comparison.busy.bytes.after == total.bytes.after &&
      time_cell(comparison.busy.time_ns.after) == time_cell(total.time_ns.after) &&
      time_cell(comparison.busy.time_ns.before) == time_cell(total.time_ns.before);
  if (by_step || !only_kernels) add_time("GPU busy", comparison.busy);
  if (!by_step) add_time("kernel time", total);
  const Row& lead = leading_row(comparison);
  const std::string memory = memory_of(comparison);
  add(memory + " traffic", lead.bytes, bytes_cell, noise_cell(lead.bytes));
  if (!lead.bytes.verdict) {
    add(memory + " reads", lead.read_bytes, bytes_cell, noise_cell(lead.read_bytes));
    add(memory + " writes", lead.write_bytes, bytes_cell, noise_cell(lead.write_bytes));
  }
  add(memory + " bandwidth", lead.bytes_per_s, rate, noise_cell(lead.bytes_per_s), Verdict::higher);
  const auto plain = [&](const char* label, auto before, auto after, auto spell) {
    if (before || after) section.rows.push_back({{label}, {spell(before)}, {spell(after)}});
  };
  plain("share of peak", lead.before.pct_of_peak, lead.after.pct_of_peak, format_pct);
  if (by_step) plain("steps", lead.before.calls, lead.after.calls, format_count);
  plain("launches", total.before.calls, total.after.calls, format_count);
  if (const auto& rest = comparison.rest;
      rest && std::abs(rest->effect_ns.value_or(0)) >
                  comparison.job.time_ns.noise * comparison.later_steps) {
    add_time("beside the loop", *rest);
  }
}

std::string tally(const Draft& draft) {
  const auto count = [&](auto passes) {
    return std::ranges::count_if(draft.comparison.kernels, passes);
  };
  const auto judged = [&](std::optional<Verdict> verdict) {
    return count([&](const Row& row) { return !row.recounted && row.time_ns.verdict == verdict; });
  };
  const auto only = [&](bool in_after) {
    return std::ranges::count_if(draft.comparison.unmatched, [&](const auto& lone) {
      return lone.kind == Kind::kernel && lone.in_after == in_after;
    });
  };
  std::vector<std::string> parts;
  for (const auto& [number, words] :
       {std::pair(judged(Verdict::lower), "faster"), std::pair(judged(Verdict::higher), "slower"),
        std::pair(judged(Verdict::same), "within noise"),
        std::pair(judged(std::nullopt), "without times"),
        std::pair(count(&Row::recounted), "with more or fewer calls"),
        std::pair(only(false), "only before"), std::pair(only(true), "only after")}) {
    if (number > 0) parts.push_back(fmt::format("{} {}", number, words));
  }
  return fmt::format("Kernels: {}.",
                     parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", ")));
}

}  // namespace

void add_headline(Draft& draft) {
  const Row& total = leading_row(draft.comparison);
  Section& section = draft.start(summary_of(draft.comparison));
  section.columns = {{"", Align::left}, {"before"}, {"after"}, {"change"}, {"noise"}};
  add_totals(draft, section);
  for (const Input* input : {&draft.comparison.before, &draft.comparison.after}) {
    if (input->shortfalls.empty()) continue;
    section.statements.push_back(
        {"", fmt::format("{}, {}.", input == &draft.comparison.after ? "After" : "Before",
                         fmt::join(input->shortfalls, "; "))});
  }
  if (const auto why = explanation_of(total); !why.empty()) section.statements.push_back({"", why});
  for (const auto& note : total.notes) section.statements.push_back({"", note});
  section.statements.push_back({"", tally(draft)});
  draft.footnote("Before: " + input_phrase(draft.comparison.before));
  draft.footnote("After: " + input_phrase(draft.comparison.after));
  if (draft.comparison.filter.active())
    draft.footnote("Only the selected work of each run is compared.");
  if (draft.comparison.unit == Unit::step) {
    draft.footnote("The main loops are compared; --whole-run includes the set-up.");
  } else if (draft.comparison.length_ratio != 1 && total.before.time_ns) {
    draft.footnote(
        fmt::format("The earlier time and traffic are scaled to the later run's length; "
                    "its kernels really took {}.",
                    time_cell(total.before.time_ns)));
  }
  if (!total.bytes.verdict && total.after.calls > 0) {
    draft.footnote(fmt::format("{} traffic is not compared: {}.", memory_of(draft.comparison),
                               total.bytes.verdict.why()));
  }
}

void add_gate(Draft& draft, const Gate& gate) {
  Section& section = draft.start("Gate " + gate_option(gate));
  section.tone = gate.status == GateStatus::failed   ? Tone::poor
                 : gate.status == GateStatus::passed ? Tone::good
                                                     : Tone::fair;
  auto details = gate_details(draft.comparison, draft.names, gate);
  details.resize(draft.shown(details.size(), usual_others, "remarks"));
  section.statements = {{"", text::sentence(gate_outcome(gate))}};
  section.statements.insert(section.statements.end(), details.begin(), details.end());
}

void add_warnings(Draft& draft) {
  Section& section = draft.start("Warnings");
  auto& said = section.statements;
  for (const auto& warning : draft.comparison.warnings) said.push_back({"", warning.text});
  const auto holds = [](const Input& input, const Diagnostic& warning) {
    return std::ranges::count(input.warnings, warning.text, &Diagnostic::text) > 0;
  };
  for (const auto& warning : draft.comparison.before.warnings) {
    said.push_back(
        {"", (holds(draft.comparison.after, warning) ? "Both: " : "Before: ") + warning.text});
  }
  for (const auto& warning : draft.comparison.after.warnings) {
    if (!holds(draft.comparison.before, warning)) said.push_back({"", "After: " + warning.text});
  }
  said.resize(draft.shown(said.size(), usual_kernels, "warnings"));
}

}  // namespace memroof::report::diff
