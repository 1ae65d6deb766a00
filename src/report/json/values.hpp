#pragma once

// The pieces that the parts of the JSON report share.

#include <nlohmann/json.hpp>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/result.hpp"

namespace memroof::report::json {

using Json = nlohmann::ordered_json;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// Stands for a missing figure until with_reasons makes it null.
inline Json missing(std::string_view why) { return Json::binary({why.begin(), why.end()}); }

// Adds the key "unknown": the reason for each missing figure within the object, by its path.
Json with_reasons(Json object);

template <typename Value, typename Convert>
Json if_known(const Known<Value>& value, Convert convert) {
  return value ? Json(convert(*value)) : missing(value.why());
}

template <typename Value>
Json or_null(const Known<Value>& value) {
  return if_known(value, std::identity{});
}

// For what is only passed on from the input.
inline Json as_given(const Json& value, std::string_view why_not = "the input does not say") {
  return value.is_null() ? missing(why_not) : value;
}

inline Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

template <typename Enum>
Json word_or_null(Enum value) {
  return value == Enum::unknown ? Json() : Json(word_of(value));
}

// Bytes, nanoseconds and operations have no useful fraction.
inline Json whole(std::optional<double> value) {
  constexpr double largest_integer = 9e18;
  return value && std::abs(*value) < largest_integer ? Json(std::llround(*value)) : or_null(value);
}

inline Json whole(double value) { return whole(std::optional(value)); }
inline Json whole(const Known<double>& value) {
  return value ? whole(*value) : missing(value.why());
}

template <typename Rows, typename Convert>
Json list_of(const Rows& rows, Convert convert) {
  Json list = Json::array();
  for (const auto& row : rows) list.push_back(convert(row));
  return list;
}

inline Json traffic_json(const Known<analysis::Traffic>& traffic) {
  if (!traffic) return missing(traffic.why());
  Json json{{"read_bytes", whole(traffic->read_bytes)},
            {"write_bytes", whole(traffic->write_bytes)},
            {"bytes", whole(traffic->bytes)},
            {"bytes_per_s", whole(traffic->bytes_per_s)},
            {"pct_of_peak", or_null(traffic->pct_of_peak)},
            {"pct_of_ceiling", or_null(traffic->pct_of_ceiling)},
            {"method", name_of(traffic->method)},
            {"coverage_pct", traffic->coverage_pct},
            {"read_error_bytes", whole(traffic->read_error_bytes)},
            {"write_error_bytes", whole(traffic->write_error_bytes)},
            {"error_bytes", whole(traffic->error_bytes)},
            {"upper_bound", traffic->upper_bound},
            {"note", traffic->note},
            {"excess_cause", traffic->excess_cause}};
  if (traffic->least_bytes_per_s) json["least_bytes_per_s"] = whole(traffic->least_bytes_per_s);
  if (traffic->least_pct_of_peak) json["least_pct_of_peak"] = *traffic->least_pct_of_peak;
  return json;
}

template <typename Value, typename Convert>
Json per_level(const PerLevel<Value>& values, Convert convert) {
  Json levels;
  for (const auto level : {Level::hbm, Level::l2, Level::l1, Level::lds}) {
    levels[std::string(name_of(level))] = convert(values[level]);
  }
  return levels;
}

inline Json message_json(const Diagnostic& message) {
  return {{"id", message.id}, {"text", message.text}};
}

Json place_json(const analysis::Place& place);

inline Json finding_json(const analysis::Finding& finding) {
  Json figures = Json::object();
  for (const auto& [name, figure] : finding.figures) {
    if (figure) figures[name] = *figure;
  }
  return {{"id", finding.id},
          {"text", finding.text},
          {"evidence", finding.evidence},
          {"figures", figures},
          {"place", place_json(finding.place)},
          {"saving_ns", whole(finding.saving_ns)},
          {"deferred_saving_ns", whole(finding.deferred_saving_ns.value_or(0))},
          {"saved_bytes", whole(finding.saved_bytes)},
          {"may_save_more", finding.may_save_more},
          {"open_question", finding.open_question}};
}

inline Json pipes_json(const analysis::Pipes& pipes) {
  return {{"tensor_pct", or_null(pipes.tensor_pct)},
          {"issue_pct", or_null(pipes.issue_pct)},
          {"fp64_pct", or_null(pipes.fp64_pct)}};
}

// Without needs it has only the five figures that every kernel has.
Json efficiency_json(const analysis::Efficiency& efficiency);
Json kernel_json(const analysis::KernelResult& kernel);
Json footprint_json(const analysis::FootprintResult& footprint);
Json buffer_json(const analysis::BufferResult& buffer);
Json chain_json(const analysis::FusionChain& chain);
Json site_json(const analysis::SiteResult& site);
Json group_json(const analysis::GroupResult& group);
Json result_json(const analysis::Result& result);

// In ASCII, so that no name can drive a terminal.
inline std::string dumped(const Json& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

}  // namespace memroof::report::json
