// A Chrome trace whose `args` repeat a row of the database, but for the "Index" that links rows:
//   {"ph":"X","name":"hipMemcpy","pid":"2","tid":"1311","ts":"2578605988201","dur":"149695",
//    "args":{"BeginNs":"2578605988201987","EndNs":"2578606137897847","args":"( dst(0x72b1..."}}

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <map>

#include "import/formats/rocprof/trace.hpp"
#include "import/text/json_stream.hpp"
#include "support/error.hpp"

namespace memroof::import::rocprof {
namespace {

constexpr std::int64_t ns_per_us = 1000;

// A row of the trace viewer, and a time on it in microseconds.
using TrackPoint = std::array<std::int64_t, 3>;

TrackPoint track_point(const text::JsonRecord& event) {
  return {event.integer("pid").value_or(0), event.integer("tid").value_or(0),
          event.integer("ts").value_or(0)};
}

// The name of the operation that a call starts, or empty if it is no copy of a stated direction.
std::string_view copy_asked_for(const TracedCall& call) {
  if (!call.function.starts_with("hipMemcpy")) return "";
  const auto says = [&](std::string_view in_name, std::string_view in_arguments) {
    return call.function.find(in_name) != std::string::npos ||
           call.arguments.find(in_arguments) != std::string::npos;
  };
  if (says("HtoD", " kind(1)")) return "CopyHostToDevice";
  if (says("DtoH", " kind(2)")) return "CopyDeviceToHost";
  return says("DtoD", " kind(3)") ? "CopyDeviceToDevice" : "";
}

class TraceEvents {
 public:
  explicit TraceEvents(std::filesystem::path file) : file_(std::move(file)) {}

  void add(const text::JsonRecord& event) {
    const std::string_view phase = event.text("ph");
    const std::int64_t arrow = event.integer("id").value_or(0);
    if (phase == "s") arrow_tails_[arrow] = track_point(event);
    if (phase == "t") arrow_heads_.emplace(track_point(event), arrow);
    // Either shows a span, so that a fault in the other does not hide a kernel.
    if (phase == "X" || event.integer("args.BeginNs")) add_span(event);
  }

  Trace finish() {
    if (trace_.operations.empty()) trace_.operations = std::move(hsa_dispatches_);
    for (std::size_t i = 0; i < operation_points_.size(); ++i) {
      TracedOperation& operation = trace_.operations[i];
      const TracedCall* call = call_by_arrow(operation_points_[i]);
      if (call != nullptr) operation.correlation = call->correlation;
    }
    link_copies_in_order();
    std::ranges::move(hsa_copies_, std::back_inserter(trace_.operations));
    return std::move(trace_);
  }

 private:
  void add_span(const text::JsonRecord& event) {
    amd::Event span{.times = {event.integer("args.BeginNs").value_or(0),
                              event.integer("args.EndNs").value_or(0)},
                    .pid = event.integer("args.pid"),
                    .thread = event.integer("args.tid").value_or(0),
                    .stream = event.integer("args.stream-id").value_or(0)};
    const std::string name(event.text("name"));
    if (const auto device = event.integer("args.dev-id")) {
      trace_.operations.push_back({span, name, *device});
      operation_points_.push_back(track_point(event));
    } else if (const auto gpu = event.integer("args.gpu-id")) {
      hsa_dispatches_.push_back({span, name, *gpu});
    } else if (is_copy_operation(name)) {
      hsa_copies_.push_back({span, name});
    } else if (name.starts_with("hip") || name.starts_with("__hip") || name.starts_with("hsa_")) {
      span.correlation = std::ssize(trace_.calls) + 1;
      if (name.starts_with("hip"))
        hip_calls_[{span.thread, span.times.start_ns}] = trace_.calls.size();
      trace_.calls.push_back({span, name, std::string(event.text("args.args"))});
    } else if (!event.all("args.dev-id").empty() || !event.all("args.gpu-id").empty()) {
      throw support::UserError(
          file_, fmt::format("the device id of '{}' at BeginNs {} is not a whole number. Mend it, "
                             "or give rocprof's .db file.",
                             name, span.times.start_ns));
    }
  }

  [[nodiscard]] const TracedCall* last_call_by(std::int64_t thread, std::int64_t time_ns) const {
    const auto after = hip_calls_.upper_bound({thread, time_ns});
    if (after == hip_calls_.begin() || std::prev(after)->first.first != thread) return nullptr;
    return &trace_.calls[std::prev(after)->second];
  }

  // The viewer draws an arrow from the middle of a call to the start of its kernel.
  [[nodiscard]] const TracedCall* call_by_arrow(const TrackPoint& operation) const {
    if (arrow_heads_.count(operation) != 1) return nullptr;
    const auto tail = arrow_tails_.find(arrow_heads_.find(operation)->second);
    if (tail == arrow_tails_.end()) return nullptr;
    const auto [track, thread, time_us] = tail->second;
    if (time_us < 0 || time_us >= std::numeric_limits<std::int64_t>::max() / ns_per_us)
      return nullptr;
    const TracedCall* call = last_call_by(thread, time_us * ns_per_us);
    return call != nullptr && call->times.end_ns >= time_us * ns_per_us ? call : nullptr;
  }

  // A copy has no arrow, and its clock can be milliseconds off its call's. So copies are linked
  // only where a thread made as many calls in a direction as it has copies, all on one stream.
  void link_copies_in_order() {
    using Key = std::pair<std::int64_t, std::string_view>;
    std::map<Key, std::vector<const TracedCall*>> calls;
    for (const auto& [place, position] : hip_calls_) {
      const TracedCall& call = trace_.calls[position];
      calls[{call.thread, copy_asked_for(call)}].push_back(&call);
    }
    std::map<Key, std::vector<TracedOperation*>> copies;
    for (TracedOperation& copy : trace_.operations) {
      if (is_copy_operation(copy.name)) copies[{copy.thread, copy.name}].push_back(&copy);
    }
    for (auto& [key, alike] : copies) {
      const auto& asked = calls[key];
      const auto on_first_stream =
          std::ranges::count(alike, alike.front()->stream, &TracedOperation::stream);
      if (asked.size() != alike.size() || on_first_stream != std::ssize(alike)) continue;
      std::ranges::sort(alike, {}, &TracedOperation::times);
      for (std::size_t i = 0; i < alike.size(); ++i) alike[i]->correlation = asked[i]->correlation;
    }
  }

  std::filesystem::path file_;
  Trace trace_;
  std::vector<TrackPoint> operation_points_;
  std::vector<TracedOperation> hsa_dispatches_;
  std::vector<TracedOperation> hsa_copies_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> hip_calls_;  // by thread and start
  std::map<std::int64_t, TrackPoint> arrow_tails_;
  std::multimap<TrackPoint, std::int64_t> arrow_heads_;
};

}  // namespace

bool is_trace_json(const InputFile& file) {
  const auto holds = [&](std::string_view word) { return file.head.find(word) != file.head.npos; };
  return !file.is_database() && holds("\"traceEvents\"") && holds("\"BeginNs\"");
}

Trace read_trace_json(const InputFile& file, Rocminfo& rocminfo) {
  TraceEvents events(file.path);
  const auto add_system = [&](const text::JsonRecord& system) {
    for (const auto& field : system.fields()) rocminfo.add_flattened(field.path, field.text);
  };
  const std::array<text::JsonSection, 2> sections = {{
      {"traceEvents", [&](const text::JsonRecord& event) { events.add(event); }},
      {"otherData", add_system},
  }};
  text::read_json_sections(file.path, sections);
  return events.finish();
}

}  // namespace memroof::import::rocprof
