#include <array>

#include "report/diff/diff_report.hpp"
#include "report/diff/words.hpp"
#include "report/json/values.hpp"

namespace memroof::report::diff {
namespace {

using json::Json;
using json::list_of;
using json::message_json;
using json::or_null;
using json::text_or_null;
using json::whole;

constexpr int diff_schema_version = 1;

// The words for each enumeration, in the order of its values.
constexpr std::array verdict_words{"lower", "same", "higher"};
constexpr std::array kind_words{"total", "kernel", "step", "transfer",
                                "job",   "busy",   "rest", "code"};
constexpr std::array unit_words{"step", "run", "call"};
constexpr std::array cause_words{"traffic", "rate", "both", "idle", "transfers"};
constexpr std::array gate_words{"slower", "more-traffic"};
constexpr std::array status_words{"passed", "within-noise", "failed", "no-data"};
constexpr std::array match_words{"name",
                                 "mangled-name",
                                 "spelling",
                                 "without-parameters",
                                 "without-namespaces",
                                 "without-template-arguments",
                                 "only-graph",
                                 "place",
                                 "site",
                                 "pair",
                                 "group"};

template <typename Words, typename Value>
Json word_in(const Words& words, Value value) {
  return words.at(static_cast<std::size_t>(value));
}

template <typename Words, typename Value>
Json word_in(const Words& words, std::optional<Value> value) {
  return value ? word_in(words, *value) : Json();
}

Json change_json(const Change& change) {
  return {
      {"before", whole(change.before)},
      {"after", whole(change.after)},
      {"change_pct", or_null(change.change_pct())},
      {"noise_pct", or_null(change.noise_pct())},
      {"verdict", word_in(verdict_words, std::optional<analysis::diff::Verdict>(change.verdict))}};
}

Json side_json(const analysis::diff::Side& side) {
  return {{"names", side.names},
          {"devices", side.devices},
          {"calls", side.calls},
          {"time_ns", whole(side.time_ns)},
          {"bytes", whole(side.bytes)},
          {"pct_of_peak", or_null(side.pct_of_peak)},
          {"method", side.method ? Json(name_of(*side.method)) : Json()},
          {"bound", side.bound ? Json(name_of(*side.bound)) : Json()}};
}

Json reasons_of(const analysis::diff::Row& row) {
  std::map<std::string, std::string> reasons;
  const auto add = [&](const char* key, const auto& figure) {
    if (!figure) reasons[key] = figure.why();
  };
  add("time_ns", row.time_ns.verdict);
  add("bytes", row.bytes.verdict);
  add("bytes_per_s", row.bytes_per_s.verdict);
  add("read_bytes", row.read_bytes.verdict);
  add("write_bytes", row.write_bytes.verdict);
  add("l2_bytes", row.l2_bytes.verdict);
  add("l1_bytes", row.l1_bytes.verdict);
  add("lds_bytes", row.lds_bytes.verdict);
  add("speedup_from_traffic", row.split);
  if (row.split) add("from_traffic_ns", row.split->parts);
  return reasons;
}

Json row_json(const Names& names, const Row& row) {
  const Change& time = row.time_ns;
  const auto& split = row.split;
  const bool has_parts = split && split->parts;
  return {{"name", row.name},
          {"short_name", names.of(row)},
          {"matched_by", word_in(match_words, row.matched_by)},
          {"basis", row.per_call ? "call" : "total"},
          {"before", side_json(row.before)},
          {"after", side_json(row.after)},
          {"time_ns", change_json(time)},
          {"bytes", change_json(row.bytes)},
          {"bytes_per_s", change_json(row.bytes_per_s)},
          {"read_bytes", change_json(row.read_bytes)},
          {"write_bytes", change_json(row.write_bytes)},
          {"l2_bytes", change_json(row.l2_bytes)},
          {"l1_bytes", change_json(row.l1_bytes)},
          {"lds_bytes", change_json(row.lds_bytes)},
          {"has_spread", row.has_spread},
          {"effect_ns", whole(row.effect_ns)},
          {"speedup", time.verdict && time.after > 0 ? Json(*time.before / *time.after) : Json()},
          {"speedup_from_traffic", split ? Json(split->speedup_from_traffic) : Json()},
          {"speedup_from_rate", split ? Json(split->speedup_from_rate) : Json()},
          {"from_traffic_ns", has_parts ? whole(split->parts->from_traffic_ns) : Json()},
          {"from_rate_ns", has_parts ? whole(split->parts->from_rate_ns) : Json()},
          {"cause", word_in(cause_words, row.cause)},
          {"verdict", verdict_of(row)},
          {"explanation", explanation_of(row)},
          {"notes", row.notes},
          {"unknown", reasons_of(row)}};
}

Json input_json(const analysis::diff::Input& input) {
  const auto device_json = [](const analysis::DeviceResult& device) -> Json {
    return {{"id", device.id},
            {"name", text_or_null(device.name)},
            {"arch", text_or_null(device.arch)},
            {"memory", device.memory},
            {"hbm_peak_bytes_per_s", whole(std::optional<double>(device.hbm_peak_bytes_per_s))}};
  };
  return {{"path", input.path},
          {"sources", input.sources},
          {"devices", list_of(input.devices, device_json)},
          {"launches", input.launches},
          {"window_ns", whole(input.window_ns)},
          {"busy_ns", whole(input.busy_ns)},
          {"shortfalls", input.shortfalls},
          {"warnings", list_of(input.warnings, message_json)}};
}

Json unmatched_json(const Names& names, const analysis::diff::Unmatched& lone) {
  return {{"kind", word_in(kind_words, lone.kind)},
          {"side", lone.in_after ? "after" : "before"},
          {"name", lone.side.names.front()},
          {"short_name", names.of(lone.kind, lone.side.names.front())},
          {"devices", lone.side.devices},
          {"calls", lone.side.calls},
          {"time_ns", whole(lone.side.time_ns)},
          {"bytes", whole(lone.side.bytes)},
          {"ambiguous", lone.ambiguous},
          {"candidates", lone.candidates}};
}

Json gate_json(const Comparison& comparison, const Names& names, const Gate& gate) {
  const auto offender_json = [&](const analysis::diff::Remark& remark) -> Json {
    return {{"kind", word_in(kind_words, remark.kind)},
            {"index", remark.row},
            {"name", comparison.row(remark).name}};
  };
  return {{"id", word_in(gate_words, gate.figure)},
          {"limit_pct", gate.limit_pct},
          {"status", word_in(status_words, gate.status)},
          {"text", gate_option(gate) + " " + gate_outcome(gate)},
          {"details", list_of(gate_details(comparison, names, gate),
                              [](const Statement& detail) { return detail.joined(); })},
          {"over", list_of(gate.over, offender_json)}};
}

Json comparison_json(const Comparison& comparison) {
  const Names names(comparison);
  const auto row = [&](const Row& one) { return row_json(names, one); };
  return {{"schema", diff_schema_version},
          {"kind", "diff"},
          {"summary", summary_of(comparison)},
          {"before", input_json(comparison.before)},
          {"after", input_json(comparison.after)},
          {"length_ratio", comparison.length_ratio},
          {"later_steps", comparison.later_steps},
          {"unit", word_in(unit_words, comparison.unit)},
          {"job", row(comparison.job)},
          {"busy", row(comparison.busy)},
          {"rest", comparison.rest ? row(*comparison.rest) : Json()},
          {"total", row(comparison.total)},
          {"kernels", list_of(comparison.kernels, row)},
          {"by", name_of(comparison.by)},
          {"groups", list_of(comparison.groups, row)},
          {"steps", list_of(comparison.steps, row)},
          {"transfers", list_of(comparison.transfers, row)},
          {"unmatched", list_of(comparison.unmatched,
                                [&](const auto& lone) { return unmatched_json(names, lone); })},
          {"gates", list_of(comparison.gates,
                            [&](const Gate& gate) { return gate_json(comparison, names, gate); })},
          {"warnings", list_of(comparison.warnings, message_json)},
          {"notes", list_of(comparison.notes, message_json)}};
}

}  // namespace
}  // namespace memroof::report::diff

namespace memroof::report {

std::string diff_json_text(const analysis::diff::Comparison& comparison) {
  return json::dumped(diff::comparison_json(comparison));
}

}  // namespace memroof::report
