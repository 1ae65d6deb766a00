// Each part of the document lists its fields once, for the reader and the writer alike.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "devices/ceilings_file.hpp"
#include "devices/plateaus.hpp"
#include "support/error.hpp"

namespace memroof::devices {
namespace ceilings_json {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view format_name = "memroof-ceilings";
constexpr int max_depth = 100;

// A number from 0 to 1. Every other number in the document is positive.
struct Share {
  double& value;
};

void list_fields(Figure& it, auto& field) {
  field("value", it.value);
  field("low", it.low);
  field("high", it.high);
  field("samples", it.samples);
  field("clock_hz", it.clock_hz);
  field("memory_clock_hz", it.memory_clock_hz);
}

void list_fields(LevelCeiling& it, auto& field) {
  field("level", it.level);
  field("bytes_per_s", it.bytes_per_s);
  field("capacity_bytes", it.capacity_bytes);
}

void list_fields(ComputeCeiling& it, auto& field) {
  field("type", it.type);
  field("pipe", it.pipe);
  field("operations_per_s", it.operations_per_s);
}

void list_fields(RateAtSize& it, auto& field) {
  field("bytes", it.bytes);
  field("bytes_per_s", it.bytes_per_s);
}

void list_fields(MixCeiling& it, auto& field) {
  field("name", it.name);
  field("read_share", Share{it.read_share});
  field("counted_hbm_share", it.counted_hbm_share);
  field("by_size", it.by_size);
}

void list_fields(LevelLatency& it, auto& field) {
  field("level", it.level);
  field("latency_ns", it.latency_ns);
}

void list_fields(LatencyAtSize& it, auto& field) {
  field("bytes", it.bytes);
  field("latency_ns", it.latency_ns);
}

void list_fields(LoadedLatency& it, auto& field) {
  field("bytes_per_s", it.bytes_per_s);
  field("latency_ns", it.latency_ns);
}

void list_fields(LatencyCurve& it, auto& field) {
  field("read_share", Share{it.read_share});
  field("points", it.points);
}

void list_fields(TransferCeiling& it, auto& field) {
  field("direction", it.direction);
  field("host_memory", it.host_memory);
  field("by_size", it.by_size);
}

void list_fields(Ceilings& it, auto& field) {
  field("source", it.source);
  field("backend", it.backend);
  field("device_name", it.device_name);
  field("device_uuid", it.device_uuid);
  field("measured_at", it.measured_at);
  field("hbm_peak_bytes_per_s", it.hbm_peak_bytes_per_s);
  field("levels", it.levels);
  field("hbm_mixes", it.hbm_mixes);
  field("compute", it.compute);
  field("working_sets", it.working_sets);
  field("latencies", it.latencies);
  field("latency_by_working_set", it.latency_by_working_set);
  field("latency_curves", it.latency_curves);
  field("transfers", it.transfers);
  field("unknown", it.unknown);
}

template <typename T>
Json written(T& value) {
  if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<T, Share>) {
    return value.value;
  } else if constexpr (requires { value.has_value(); }) {
    return value ? Json(*value) : Json();
  } else if constexpr (std::is_aggregate_v<T>) {
    Json object = Json::object();
    auto add = [&](const char* key, auto&& field) { object[key] = written(field); };
    list_fields(value, add);
    return object;
  } else if constexpr (requires { value.emplace_back(); }) {
    Json list = Json::array();
    for (auto& item : value) list.push_back(written(item));
    return list;
  } else {
    return value;
  }
}

// Reads one value, and knows where it stands in the document. A missing value reads as null.
struct Reader {
  const Json& json;
  std::string place;
  const std::filesystem::path& origin;

  void require(bool holds, std::string_view what) const {
    if (holds) return;
    throw support::UserError(
        origin, fmt::format("{} must be {}; run 'memroof bench' to make a new ceilings file",
                            place.empty() ? "the document" : place.substr(1), what));
  }

  void read(double& value) const {
    require(json.is_number() && json > 0, "a positive number");
    value = json;
  }

  void read(int& value) const {
    require(json.is_number_integer() && json > 0 && json < 1e9, "a count");
    value = json;
  }

  void read(Share share) const {
    require(json.is_number() && json >= 0 && json <= 1, "a number from 0 to 1");
    share.value = json;
  }

  void read(std::string& text) const {
    require(json.is_string() || json.is_null(), "text");
    if (json.is_string()) text = json;
  }

  void read(Level& level) const {
    using enum Level;
    level = one_of({hbm, last_level, l2, l1, lds}, "hbm, last_level, l2, l1 or lds");
  }

  void read(Pipe& pipe) const { pipe = one_of({Pipe::vector, Pipe::matrix}, "vector or matrix"); }

  void read(std::map<std::string, std::string>& reasons) const {
    require(json.is_object() || json.is_null(), "an object");
    for (const auto& [key, reason] : json.items()) {
      Reader{reason, place + "." + key, origin}.read(reasons[key]);
    }
  }

  template <typename T>
  void read(std::optional<T>& value) const {
    if (!json.is_null()) read(value.emplace());
  }

  template <typename T>
  void read(std::vector<T>& items) const {
    require(json.is_array() || json.is_null(), "a list");
    require(!json.empty() || !place.ends_with(".by_size"), "a list of at least one size");
    for (const Json& item : json) {
      Reader{item, fmt::format("{}[{}]", place, items.size()), origin}.read(items.emplace_back());
    }
    if constexpr (requires(T item) { item.bytes; }) std::ranges::stable_sort(items, {}, &T::bytes);
  }

  template <typename Part>
  void read(Part& part) const {
    require(json.is_object(), "an object");
    auto take = [&](const char* key, auto&& field) {
      const Json missing;
      Reader{json.contains(key) ? json[key] : missing, place + "." + key, origin}.read(field);
    };
    list_fields(part, take);
  }

  template <typename Enum>
  [[nodiscard]] Enum one_of(std::initializer_list<Enum> values, std::string_view names) const {
    const auto* found = std::ranges::find(values, json, [](Enum e) { return Json(name_of(e)); });
    require(found != values.end(), names);
    return *found;
  }
};

Json parsed(std::string_view text, const std::filesystem::path& origin) {
  constexpr std::string_view remedy = "'memroof bench -o FILE' writes one";
  Json json;
  try {
    json = Json::parse(text, [&](int depth, Json::parse_event_t, const Json&) {
      if (depth <= max_depth) return true;
      throw support::UserError(
          origin, fmt::format("not a ceilings file (nested deeper than the limit of {} levels); {}",
                              max_depth, remedy));
    });
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();  // "[json.exception.id] the cause"
    throw support::UserError(origin, fmt::format("not a ceilings file ({}); {}",
                                                 what.substr(what.find(' ') + 1, 120), remedy));
  }
  if (!json.is_object() || json["format"] != format_name || !json["version"].is_number_integer()) {
    throw support::UserError(origin, fmt::format("not a ceilings file; {}", remedy));
  }
  if (json["version"] > ceilings_version) {
    throw support::UserError(
        origin, fmt::format("ceilings format {} is newer than this memroof's {}; update memroof",
                            json["version"].dump(), ceilings_version));
  }
  return json;
}

}  // namespace
}  // namespace ceilings_json

std::string ceilings_to_json(const Ceilings& ceilings) {
  using ceilings_json::Json;
  Ceilings listed = ceilings;
  Json json{{"format", ceilings_json::format_name}, {"version", ceilings_version}};
  json.update(ceilings_json::written(listed));
  return json.dump(1, ' ', true, Json::error_handler_t::replace) + "\n";
}

Ceilings ceilings_from_json(std::string_view text, const std::filesystem::path& origin) {
  const auto json = ceilings_json::parsed(text, origin);
  Ceilings ceilings;
  ceilings_json::Reader{json, "", origin}.read(ceilings);
  mend_cache_levels(ceilings);
  return ceilings;
}

}  // namespace memroof::devices
