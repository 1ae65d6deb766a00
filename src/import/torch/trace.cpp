#include "import/torch/trace.hpp"

#include <map>
#include <set>

#include "import/amd/names.hpp"
#include "import/counter_grid.hpp"
#include "import/timeline/copy_words.hpp"
#include "import/timeline/limits.hpp"
#include "import/timeline/linking.hpp"
#include "import/torch/facts.hpp"
#include "import/torch/rocm.hpp"
#include "profile/builder.hpp"
#include "support/text.hpp"

namespace memroof::import::torch {
namespace {

using profile::Id;
using timeline::small_count;

// Most operator calls are of these, which only describe memory and so issue no work.
bool only_makes_a_view(std::string_view name) {
  static const std::set<std::string_view> views = {
      "aten::as_strided", "aten::detach",  "aten::empty",   "aten::empty_strided",
      "aten::expand",     "aten::narrow",  "aten::permute", "aten::select",
      "aten::slice",      "aten::squeeze", "aten::t",       "aten::transpose",
      "aten::unsqueeze",  "aten::view"};
  return views.contains(name);
}

bool has_usable_times(const Event& event) {
  return event.start_ns && event.duration_ns &&
         timeline::is_usable_span(*event.start_ns, *event.start_ns + *event.duration_ns);
}

profile::Shape shape_of(const Event& event) {
  profile::Shape shape{.shared_bytes = small_count(event.shared_bytes),
                       .registers = small_count(event.registers)};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (event.grid.size() == 3) shape.grid[axis] = small_count(event.grid[axis]).value_or(0);
    if (event.block.size() == 3) shape.block[axis] = small_count(event.block[axis]).value_or(0);
  }
  return shape;
}

// One process's tables, and its devices by the trace's numbers.
struct Tables {
  profile::Builder builder;
  std::map<std::int64_t, Id> devices;
  amd::NameMap<Id> kernels;

  explicit Tables(bool has_timeline) {
    builder.profile.runs.push_back({.source = "pytorch", .has_timeline = has_timeline});
    builder.profile.processes.emplace_back();
  }

  Id device(std::int64_t number) {
    const auto [place, is_new] = devices.try_emplace(number);
    if (is_new) place->second = profile::append(builder.profile.devices, {.ordinal = number});
    return place->second;
  }

  Id kernel(const std::string& recorded) {
    if (const auto known = kernels.find(recorded); known != kernels.end()) return known->second;
    const profile::Kernel unified = amd::unified_kernel(recorded);
    return kernels[recorded] = builder.kernel(unified.name, unified.mangled_name);
  }
};

class TraceReader {
 public:
  void add(Event& event) {
    if (event.phase == "M" && event.name == "process_name" && event.pid)
      commands_.try_emplace(*event.pid, event.label);
    if (event.phase != "X") return;
    event.category = support::lower_case(support::trimmed(event.category));
    // Releases before 1.12 have the second spelling of each.
    const auto is = [&](std::string_view category, std::string_view older) {
      return event.category == category || event.category == older;
    };
    if (is("cpu_op", "operator")) {
      add_operator(event);
    } else if (is("cuda_runtime", "runtime") || event.category == "cuda_driver") {
      add_call(event);
    } else if (event.category == "kernel") {
      add_launch(event);
    } else if (is("gpu_memcpy", "memcpy") || is("gpu_memset", "memset")) {
      add_transfer(event);
    } else if (event.category == "user_annotation") {
      if (const auto span = host_span(event)) profile().ranges.push_back({named(*span, event)});
    } else if (event.category == "cuda_profiler_range") {
      add_counted_launch(event);
    } else if (event.device && event.stream && event.category != "cuda_sync") {
      timed_.builder.lose({"events-skipped",
                           "Events on a GPU stream were left out, as their category is unknown.",
                           1});
    }
  }

  std::vector<profile::Profile> finish(const Header& header, const CounterFilter& wants_counter) {
    std::vector<profile::Profile> profiles;
    if (!timed_.devices.empty()) {
      timeline::put_in_order(profile());
      timeline::number_graphs(profile());
      timeline::link_operators(std::move(operators_), profile(),
                               [&](Id text) { return timed_.builder.name(*texts_[text]); });
      hip_calls_.correct(timed_.builder);
      note_merged_traces();
      if (header.base_ns > 0 && header.base_ns < timeline::latest_ns) shift_times(*header.base_ns);
      profiles.push_back(described(header, timed_));
    }
    if (!counted_.devices.empty()) {
      counted_.builder.profile.counter_tables.push_back(counters_.table(wants_counter));
      counted_.builder.profile.notes.push_back(
          {"no-kernel-times",
           "The trace was taken with CUPTI's range profiler, which gives counters but no kernel "
           "times. Give a plain trace of the same program beside it.",
           false});
      profiles.push_back(described(header, counted_));
    }
    return profiles;
  }

 private:
  profile::Profile& profile() { return timed_.builder.profile; }

  std::optional<profile::HostSpan> host_span(const Event& event) {
    if (event.pid) pids_.insert(*event.pid);
    if (!has_usable_times(event)) {
      timed_.builder.lose(timeline::untimed_call());
      return std::nullopt;
    }
    return profile::HostSpan{.start_ns = *event.start_ns,
                             .end_ns = *event.start_ns + *event.duration_ns,
                             .thread = static_cast<std::uint32_t>(event.thread.value_or(0))};
  }

  profile::HostSpan named(profile::HostSpan span, const Event& event) {
    span.name = timed_.builder.name(event.name);
    return span;
  }

  Id text_id(std::string text) {
    const auto [place, is_new] =
        text_ids_.try_emplace(std::move(text), static_cast<Id>(texts_.size()));
    if (is_new) texts_.push_back(&place->first);
    return place->second;
  }

  void add_operator(Event& event) {
    auto span = host_span(event);
    if (!span || only_makes_a_view(event.name)) return;
    span->name = text_id(std::move(event.name));
    std::string inputs = describe_inputs(std::move(event.inputs));
    operators_.push_back({*span, inputs.empty() ? profile::no_id : text_id(std::move(inputs))});
  }

  void add_call(const Event& event) {
    const auto span = host_span(event);
    if (!span) return;
    const auto correlation = static_cast<std::uint64_t>(event.correlation.value_or(0));
    profile().api_calls.push_back({named(*span, event), correlation});
    if (vendor_.empty() && event.name.starts_with("hip")) vendor_ = "amd";
    if (vendor_.empty() && event.name.starts_with("cu")) vendor_ = "nvidia";
    hip_calls_.add(event);
  }

  profile::Work work_of(const Event& event) {
    profile::Work work{
        .device = timed_.device(event.device.value_or(event.pid.value_or(0))),
        .stream = small_count(event.stream ? event.stream : event.thread).value_or(0),
        .graph = small_count(event.graph).value_or(0),
        .correlation = static_cast<std::uint64_t>(event.correlation.value_or(0))};
    // CUPTI gives 0 for a time that it could not collect.
    if (has_usable_times(event) && (event.start_ns != 0 || event.duration_ns != 0)) {
      work.start_ns = *event.start_ns;
      work.end_ns = work.start_ns + *event.duration_ns;
    } else {
      timed_.builder.lose(timeline::untimed_work());
    }
    return work;
  }

  void add_launch(const Event& event) {
    profile().launches.push_back(
        {work_of(event), timed_.kernel(event.name), timed_.builder.shape(shape_of(event))});
  }

  void add_transfer(const Event& event) {
    profile::Transfer transfer{work_of(event)};
    timeline::describe_transfer(event.category + " " + event.name, transfer);
    if (event.bytes >= 0) transfer.bytes = *event.bytes;
    if (event.to_device && transfer.direction == profile::Direction::p2p)
      transfer.peer_device = timed_.device(*event.to_device);
    profile().transfers.push_back(transfer);
  }

  // The event's duration is the whole session's, divided evenly.
  void add_counted_launch(const Event& event) {
    auto& launches = counted_.builder.profile.launches;
    const Id launch = profile::append(launches, {{.device = counted_.device(event.pid.value_or(0))},
                                                 counted_.kernel(event.name),
                                                 counted_.builder.shape({}),
                                                 static_cast<std::uint32_t>(launches.size())});
    for (const auto& [counter, value] : event.counters)
      counters_.set(launch, counters_.column(counter), value);
  }

  void note_merged_traces() {
    if (pids_.size() > 1) {
      profile().notes.push_back(
          {"traces-merged",
           "The trace has events of several processes, which are read as one, so calls may be "
           "linked to the wrong work. Give each rank's own trace instead."});
    }
  }

  void shift_times(std::int64_t by_ns) {
    const auto shift = [by_ns](auto& rows) {
      for (auto& row : rows) {
        if (row.start_ns == profile::no_time) continue;
        row.start_ns += by_ns;
        row.end_ns += by_ns;
      }
    };
    shift(profile().launches);
    shift(profile().transfers);
    shift(profile().api_calls);
    shift(profile().ranges);
    shift(profile().operator_calls);
  }

  profile::Profile described(const Header& header, Tables& tables) {
    profile::Profile& all = tables.builder.profile;
    for (auto& device : all.devices) describe_device(header, vendor_, device);
    all.runs.front().host = header.host;
    profile::Process& process = all.processes.front();
    process.rank = header.rank;
    if (!pids_.empty()) {
      process.pid = *pids_.begin();
      process.command = commands_[*process.pid];
    }
    return tables.builder.finish();
  }

  Tables timed_{true};
  Tables counted_{false};
  CounterGrid counters_;
  std::deque<timeline::OperatorSpan> operators_;
  amd::NameMap<Id> text_ids_;  // operators' names and inputs, of which the profile needs few
  std::vector<const std::string*> texts_;
  HipCalls hip_calls_;
  std::map<std::int64_t, std::string> commands_;
  std::set<std::int64_t> pids_;
  std::string vendor_;
};

}  // namespace

std::vector<Part> read_trace(const InputFile& file, const CounterFilter& wants_counter) {
  TraceReader reader;
  const Header header = read_events(file.path, [&](Event& event) { reader.add(event); });
  std::vector<Part> parts;
  for (auto& profile : reader.finish(header, wants_counter)) {
    parts.push_back({file.path, std::move(profile)});
  }
  if (!parts.empty()) return parts;
  throw NothingMeasured(file.path,
                        "the trace holds no GPU work. Add ProfilerActivity.CUDA to the profiler's "
                        "activities, on ROCm too.");
}

}  // namespace memroof::import::torch
