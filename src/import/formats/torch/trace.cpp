#include "import/formats/torch/trace.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "import/counter_grid.hpp"
#include "import/formats/amd/names.hpp"
#include "import/formats/torch/facts.hpp"
#include "import/formats/torch/rocm.hpp"
#include "import/formats/torch/stacks.hpp"
#include "import/name_map.hpp"
#include "import/sites/torch_inputs.hpp"
#include "import/timeline/copy_words.hpp"
#include "import/timeline/limits.hpp"
#include "import/timeline/linking.hpp"
#include "profile/builder.hpp"
#include "support/text.hpp"

namespace memroof::import::torch {
namespace {

using profile::Id;
using timeline::small_count;

enum class Kind : std::uint8_t {
  operator_call,
  api_call,
  range,
  launch,
  transfer,
  counted_launch,
  unknown_work,
  other
};

Kind kind_of(const Event& event) {
  const std::string_view category = event.category;
  // Releases before 1.12 have the second spelling of each.
  const auto is = [&](std::string_view newer, std::string_view older) {
    return category == newer || category == older;
  };
  if (is("cpu_op", "operator")) return Kind::operator_call;
  if (is("cuda_runtime", "runtime") || category == "cuda_driver") return Kind::api_call;
  if (category == "kernel") return Kind::launch;
  if (is("gpu_memcpy", "memcpy") || is("gpu_memset", "memset")) return Kind::transfer;
  if (category == "user_annotation") return Kind::range;
  if (category == "cuda_profiler_range") return Kind::counted_launch;
  const bool is_on_a_gpu = (event.device && event.stream) || !event.counters.empty();
  return is_on_a_gpu && category != "cuda_sync" && category != "cuda_event" ? Kind::unknown_work
                                                                            : Kind::other;
}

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
  NameMap<Id> kernels;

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
    event.category = support::lower_case(support::trimmed(event.category));
    const Kind kind = kind_of(event);
    if ((kind == Kind::other || kind == Kind::operator_call || kind == Kind::range) &&
        has_usable_times(event))
      stacks_.add(event);
    if (kind == Kind::other) return;
    // Only complete events have a duration, so one that has it is whole whatever its "ph" says.
    if (event.phase != "X" && !event.duration_ns) return skip();
    switch (kind) {
      case Kind::operator_call:
        return add_operator(event);
      case Kind::api_call:
        return add_call(event);
      case Kind::range:
        return add_range(event);
      case Kind::launch:
        return add_launch(event);
      case Kind::transfer:
        return add_transfer(event);
      case Kind::counted_launch:
        return add_counted_launch(event);
      default:
        return skip();
    }
  }

  [[nodiscard]] std::uint64_t skipped_events() const { return skipped_events_; }

  std::vector<profile::Profile> finish(const Header& header, const CounterFilter& wants_counter) {
    std::vector<profile::Profile> profiles;
    if (!timed_.devices.empty()) {
      timeline::put_in_order(profile());
      timeline::number_graphs(profile());
      timeline::link_operators(std::move(operators_), profile(),
                               [&](Id text) { return timed_.builder.name(*texts_[text]); });
      stacks_.place_work(timed_.builder);
      hip_calls_.correct(timed_.builder);
      note_merged_traces();
      if (header.base_ns > 0 && header.base_ns < timeline::latest_ns) shift_times(*header.base_ns);
      profiles.push_back(described(header, timed_));
    }
    if (!counted_.devices.empty()) {
      counted_.builder.profile.counter_tables.push_back(counters_.table(wants_counter));
      counted_.builder.profile.notes.push_back(
          {"no-kernel-times"_id,
           "The trace was taken with CUPTI's range profiler, which gives counters but no kernel "
           "times. Give a plain trace of the same program beside it.",
           false});
      profiles.push_back(described(header, counted_));
    }
    if (skipped_events_ > 0 && !profiles.empty()) {
      profiles.front().losses.push_back(
          {"events-skipped"_id,
           "Kernels, copies or calls were left out, as their category or \"ph\" is unknown.",
           skipped_events_});
    }
    return profiles;
  }

 private:
  profile::Profile& profile() { return timed_.builder.profile; }

  void skip() { ++skipped_events_; }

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
    std::string inputs = sites::describe_inputs(std::move(event.inputs));
    operators_.push_back({*span, inputs.empty() ? profile::no_id : text_id(std::move(inputs))});
  }

  void add_range(const Event& event) {
    if (const auto span = host_span(event)) profile().ranges.push_back({named(*span, event)});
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
    if (event.to_device && transfer.direction == Direction::p2p)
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
          {"traces-merged"_id,
           "The trace has events of several processes, which are read as one, so calls may be "
           "linked to the wrong work. Give each rank's own trace instead."});
    }
  }

  void shift_times(std::int64_t by_ns) {
    profile::for_each_table(profile(), [by_ns](auto& rows) {
      for (auto& row : rows) {
        profile::with_times(row, [by_ns](auto&... times_ns) {
          ((times_ns += times_ns == profile::no_time ? 0 : by_ns), ...);
        });
      }
    });
  }

  profile::Profile described(const Header& header, Tables& tables) {
    profile::Profile& all = tables.builder.profile;
    for (auto& device : all.devices) describe_device(header, vendor_, device);
    all.runs.front().host = header.host;
    profile::Process& process = all.processes.front();
    process.rank = header.rank;
    if (header.ranks > 1) all.runs.front().settings["ranks"] = std::to_string(*header.ranks);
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
  NameMap<Id> text_ids_;  // operators' names and inputs, of which the profile needs few
  std::vector<const std::string*> texts_;
  Stacks stacks_;
  HipCalls hip_calls_;
  std::map<std::int64_t, std::string> commands_;
  std::set<std::int64_t> pids_;
  std::string vendor_;
  std::uint64_t skipped_events_ = 0;
};

}  // namespace

std::vector<Part> read_trace(const InputFile& file, const CounterFilter& wants_counter) {
  constexpr std::size_t most_ranks = 8192;
  std::map<std::string, TraceReader> ranks;
  Header header = read_events(file.path, [&](Event& event) {
    ranks[event.merged_rank].add(event);
    if (ranks.size() > most_ranks)
      throw support::UserError(file.path, "the trace merges more than the limit of 8,192 ranks.");
  });
  std::vector<Part> parts;
  std::uint64_t skipped_events = header.damaged_events;
  for (std::int64_t rank = 0; auto& [label, reader] : ranks) {
    if (!label.empty()) header.rank = rank++;
    skipped_events += reader.skipped_events();
    for (auto& profile : reader.finish(header, wants_counter)) {
      // Each of them may have seen only its own GPU, as number 0.
      for (auto& device : profile.devices)
        device.uuid = label.empty() ? "" : fmt::format("{} GPU {}", label, device.ordinal);
      parts.push_back({file.path, std::move(profile)});
    }
  }
  if (!parts.empty() && header.damaged_events > 0) {
    parts.front().profile.losses.push_back({"events-skipped"_id,
                                            "Events were left out, as their JSON is damaged, most "
                                            "often by a name that is not escaped.",
                                            header.damaged_events});
  }
  if (!parts.empty()) return parts;
  if (skipped_events > 0) {
    throw NothingMeasured(
        file.path,
        "the trace holds no GPU work that can be read: some events are damaged, or have an "
        "unknown category or \"ph\". Use the profiler's own file.");
  }
  throw NothingMeasured(file.path,
                        "the trace holds no GPU work. Add ProfilerActivity.CUDA to the profiler's "
                        "activities, on ROCm too.");
}

}  // namespace memroof::import::torch
