// The kernels, steps and transfers, row by row.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "report/diff/draft.hpp"
#include "report/numbers.hpp"
#include "report/short_names.hpp"
#include "report/text/cells.hpp"
#include "support/units.hpp"

namespace memroof::report::diff {
namespace {

using analysis::diff::MatchedBy;
using support::format_count;
using text::bytes_cell;
using text::gigabytes_per_s_cell;
using text::time_cell;
using Rows = std::span<const Row>;

Cell verdict_cell(const Row& row) {
  if (row.recounted) return {verdict_of(row), row.effect_ns > 0 ? Tone::poor : Tone::good};
  const Change& leading = row.time_ns.differs() ? row.time_ns : row.bytes;
  return {verdict_of(row), row.changed() ? change_cell(leading).tone : Tone::faint};
}

Cell calls_cell(const Row& row) {
  const std::string after = format_count(row.after.calls);
  return {row.before.calls == row.after.calls ? after
                                              : format_count(row.before.calls) + "/" + after};
}

Cell effect_cell(const Row& row) {
  if (!row.effect_ns) return {"-"};
  const char* sign = *row.effect_ns > 0 ? "+" : "-";
  return {(std::abs(*row.effect_ns) < 0.5 ? "" : sign) + time_cell(std::abs(*row.effect_ns)),
          row.changed() ? Tone::plain : Tone::faint};
}

std::string partner_phrase(const Names& names, const Row& row) {
  std::vector<std::string> earlier;
  earlier.reserve(row.before.names.size());
  for (const auto& name : row.before.names) earlier.push_back(names.of(row.kind, name));
  if (earlier.size() > 3) {
    earlier[1] = group_name(earlier[1], earlier.size() - 1);
    earlier.resize(2);
  }
  return fmt::format("{} {}.", row.is_group ? "Its total is set against that of" : "It was",
                     fmt::join(earlier, ", "));
}

Cell device_cell(const Draft& draft, const analysis::diff::Side& side) {
  return {draft.comparison.per_device ? std::to_string(side.devices.front()) : ""};
}

void add_times(Draft& draft, Rows rows, const char* noun, const char* count_title) {
  Section& section = draft.sections.back();
  section.columns = {{noun, Align::left, true},        {"GPU"},
                     {.title = count_title, .gap = 1}, {"before"},
                     {.title = "after", .gap = 1},     {.title = "change", .gap = 1},
                     {.title = "noise", .gap = 1},     {.title = "in all", .gap = 1},
                     {"verdict", Align::left}};
  for (const auto& row : rows) {
    section.rows.push_back({{draft.names.of(row)},
                            device_cell(draft, row.after),
                            calls_cell(row),
                            {time_cell(row.time_ns.before)},
                            {time_cell(row.time_ns.after)},
                            change_cell(row.time_ns),
                            noise_cell(row.time_ns, !row.has_spread),
                            effect_cell(row),
                            verdict_cell(row)});
    if (row.is_group) {
      draft.footnote("A group's row holds the totals of its kernels, under the first one's name.");
    }
    if (row.time_ns.verdict && !row.has_spread) {
      draft.footnote(
          "'?' marks a single launch, which has no spread, so its noise is assumed. Repeat it to "
          "be sure.");
    }
  }
}

void add_traffic(Draft& draft, Rows rows, const char* noun) {
  Section& section = draft.sections.back();
  section.columns = {{noun, Align::left, true},
                     {"GPU"},
                     {"before"},
                     {.title = "after", .gap = 1},
                     {.title = "change", .gap = 1},
                     {.title = "noise", .gap = 1},
                     {"GB/s before"},
                     {.title = "after", .gap = 1},
                     {.title = "change", .gap = 1},
                     {"peak"}};
  for (const auto& row : rows) {
    if (!row.bytes.before && !row.bytes.after) continue;
    const bool sure = row.split || !row.bytes_per_s.verdict || row.bytes.error == 0;
    const bool shares = sure && (row.before.pct_of_peak || row.after.pct_of_peak);
    section.rows.push_back(
        {{draft.names.of(row)},
         device_cell(draft, row.after),
         {bytes_cell(row.bytes.before)},
         {bytes_cell(row.bytes.after)},
         sure || row.bytes.differs() ? change_cell(row.bytes) : Cell{"-"},
         noise_cell(row.bytes),
         {sure ? gigabytes_per_s_cell(row.bytes_per_s.before) : "-"},
         {sure ? gigabytes_per_s_cell(row.bytes_per_s.after) : "-"},
         sure ? change_cell(row.bytes_per_s, Verdict::higher) : Cell{"-"},
         {shares ? format_pct(row.before.pct_of_peak) + "/" + format_pct(row.after.pct_of_peak)
                 : ""}});
    if (!sure) draft.footnote("No rate is given where the bytes cannot be told from zero.");
  }
}

void add_explanations(Draft& draft, Rows rows) {
  for (const auto& row : rows) {
    std::vector<std::string> sentences;
    if (row.matched_by >= MatchedBy::only_graph && row.before.names != row.after.names) {
      sentences.push_back(partner_phrase(draft.names, row));
    }
    if (auto why = explanation_of(row); !why.empty()) sentences.push_back(std::move(why));
    sentences.insert(sentences.end(), row.notes.begin(), row.notes.end());
    if (sentences.empty()) continue;
    draft.sections.back().statements.push_back(
        {draft.names.of(row), fmt::format("{}", fmt::join(sentences, " "))});
  }
}

}  // namespace

void add_code(Draft& draft) {
  const Comparison& comparison = draft.comparison;
  const bool by_step = comparison.unit == analysis::diff::Unit::step;
  const bool of_buffers = comparison.by == analysis::Grouping::buffer;
  Section& section = draft.start(of_buffers ? "Buffers" : "Code",
                                 fmt::format("{}{}, the largest change first",
                                             of_buffers ? "distinct bytes" : "kernels and copies",
                                             by_step ? " in one step" : ""));
  section.columns = {{std::string(name_of(comparison.by)), Align::left, true},
                     {"GPU"},
                     {"before"},
                     {.title = "after", .gap = 1},
                     {.title = "change", .gap = 1},
                     {of_buffers ? "before" : memory_of(draft.comparison) + " before"},
                     {.title = "after", .gap = 1},
                     {.title = "change", .gap = 1}};
  const Rows all = comparison.groups;
  const std::size_t usual =
      comparison.by == analysis::Grouping::kernel ? usual_others : 3 * usual_others;
  const auto each = [&](std::optional<double> total) {
    return total ? std::optional(*total / (by_step ? comparison.later_steps : 1)) : total;
  };
  for (const Row& row : all.first(draft.shown(all.size(), usual, "rows"))) {
    const bool has_bytes = row.bytes.before || row.bytes.after;
    section.rows.push_back({{draft.names.of(row)},
                            device_cell(draft, row.after),
                            {of_buffers ? "" : time_cell(each(row.time_ns.before))},
                            {of_buffers ? "" : time_cell(each(row.time_ns.after))},
                            of_buffers ? Cell{} : change_cell(row.time_ns),
                            {has_bytes ? bytes_cell(each(row.bytes.before)) : ""},
                            {has_bytes ? bytes_cell(each(row.bytes.after)) : ""},
                            has_bytes ? change_cell(row.bytes) : Cell{}});
  }
}

void add_kernels(Draft& draft) {
  const Rows all = draft.comparison.kernels;
  const char* basis = draft.comparison.same_work ? "totals" : "one call";
  draft.start("Kernels", fmt::format("{}, the largest change first", basis));
  const Rows rows = all.first(draft.shown(all.size(), usual_kernels, "kernels"));
  add_times(draft, rows, "kernel", "calls");
  draft.footnote(
      "'noise' is the change that chance could give (95%). 'in all' is the effect on the whole "
      "run.");
  const auto loose = std::ranges::count_if(all, [](const Row& row) {
    return row.matched_by > MatchedBy::spelling && row.matched_by < MatchedBy::only_graph;
  });
  if (loose > 0) {
    draft.footnote(
        fmt::format("{} matched only without parameters, namespaces or template arguments.",
                    text::counted(static_cast<std::uint64_t>(loose), "kernel")));
  }
  if (std::ranges::any_of(rows, [](const Row& row) { return row.bytes.verdict.has_value(); })) {
    draft.start(memory_of(draft.comparison) + " traffic", basis);
    add_traffic(draft, rows, "kernel");
  }
  draft.start("Why");
  add_explanations(draft, rows);
}

void add_unmatched(Draft& draft) {
  const auto& all = draft.comparison.unmatched;
  Section& section = draft.start("Unmatched", "totals, longest first");
  section.columns = {
      {"name", Align::left, true}, {"GPU"}, {"only", Align::left}, {"calls"}, {"time"}, {"bytes"}};
  for (const auto& lone :
       std::span(all).first(draft.shown(all.size(), usual_kernels, "unmatched"))) {
    const std::string name = (lone.kind == Kind::step ? "step " : "") +
                             draft.names.of(lone.kind, lone.side.names.front());
    section.rows.push_back({{name},
                            device_cell(draft, lone.side),
                            {lone.in_after ? "after" : "before"},
                            {format_count(lone.side.calls)},
                            {time_cell(lone.side.time_ns)},
                            {lone.side.bytes ? bytes_cell(lone.side.bytes) : ""}});
    if (lone.kind != Kind::kernel) continue;
    draft.footnote("Unmatched kernels count in the totals. --pair OLD=NEW compares a renamed one.");
    if (lone.in_after || lone.candidates.empty() || (!lone.ambiguous && lone.candidates.size() > 1))
      continue;
    std::vector<std::string> others;
    others.reserve(lone.candidates.size());
    for (const auto& other : lone.candidates) others.push_back(draft.names.of(lone.kind, other));
    section.statements.push_back(
        {name, fmt::format(
                   "{} {}.",
                   lone.ambiguous ? "It was not matched, because it fits several:" : "It resembles",
                   fmt::join(others, " and "))});
  }
}

void add_steps(Draft& draft) {
  const Rows all = draft.comparison.steps;
  draft.start("Steps", "the median step");
  const Rows rows = all.first(draft.shown(all.size(), usual_others, "steps"));
  add_times(draft, rows, "step", "count");
  add_explanations(draft, rows);
  draft.start(memory_of(draft.comparison) + " traffic of steps", "one step");
  add_traffic(draft, rows, "step");
}

void add_transfers(Draft& draft) {
  const char* basis = draft.comparison.length_ratio == 1 ? "totals" : "totals, scaled";
  draft.start("Copies and fills", fmt::format("time on the device; {}", basis));
  add_times(draft, draft.comparison.transfers, "transfer", "count");
  add_explanations(draft, draft.comparison.transfers);
  draft.start("Bytes copied and filled", basis);
  add_traffic(draft, draft.comparison.transfers, "transfer");
}

}  // namespace memroof::report::diff
