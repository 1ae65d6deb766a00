#include "import/formats/rocprofv3/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <unordered_map>
#include <utility>

#include "import/formats/amd/agent.hpp"
#include "import/formats/amd/counter_rows.hpp"
#include "import/formats/amd/execution.hpp"
#include "import/text/json_stream.hpp"
#include "support/error.hpp"

namespace memroof::import::rocprofv3 {
namespace {

using text::JsonRecord;

template <typename Map>
typename Map::mapped_type value_or_default(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type{} : found->second;
}

// One process. Its records refer to tables that may come before or after them, so they are kept
// until its object ends.
class JsonProcess {
 public:
  explicit JsonProcess(std::filesystem::path origin) : origin_(std::move(origin)) {}

  void add_metadata(const JsonRecord& record) {
    pid_ = record.integer("pid");
    host_ = record.text("node.hostname");
    for (const auto* word : record.all("command")) {
      command_ += (command_.empty() ? "" : " ") + word->text;
    }
  }

  void add_agent(const JsonRecord& record) {
    const std::int64_t number =
        record.integer("logical_node_id").value_or(record.integer("node_id").value_or(0));
    agent_numbers_[record.integer("id.handle").value_or(0)] = number;
    if (auto device = amd::agent_device(record)) agents_.by_number[number] = std::move(*device);
  }

  void add_counter_name(const JsonRecord& record) {
    counter_names_[record.integer("id.handle").value_or(0)] = record.text("name");
  }

  // The position of an entry is the number of its kind.
  void add_kind(const JsonRecord& record) {
    Kind& kind = kinds_.emplace_back(Kind{std::string(record.text("kind"))});
    for (const auto* operation : record.all("operations"))
      kind.operations.push_back(operation->text);
  }

  void add_message(const JsonRecord& record) {
    messages_[record.integer("key").value_or(0)] = record.text("value");
  }

  void add_symbol(const JsonRecord& record) {
    std::string_view name = record.text("formatted_kernel_name");
    if (name.empty()) name = record.text("kernel_name");
    symbols_[record.integer("kernel_id").value_or(0)] = {
        std::string(name), record.integer("arch_vgpr_count"), record.integer("accum_vgpr_count")};
  }

  void add_dispatch(const JsonRecord& record) { dispatches_.push_back(dispatch_of(record, "")); }

  void add_counters(const JsonRecord& record) {
    const auto ids = record.all("records.counter_id.handle");
    const auto values = record.all("records.value");
    if (ids.size() != values.size()) {
      throw support::UserError(origin_, "a counter record lacks its counter_id or its value.");
    }
    CountedDispatch& counted = counted_.emplace_back(dispatch_of(record, "dispatch_data."));
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const std::int64_t id = ids[i]->integer.value_or(0);
      auto total = std::ranges::find(counted.totals, id, &Total::first);
      if (total == counted.totals.end()) total = counted.totals.insert(total, {id, 0});
      total->second += values[i]->number.value_or(std::numeric_limits<double>::quiet_NaN());
    }
  }

  void add_copy(const JsonRecord& record) {
    copies_.push_back({operation_of(record), record.integer("src_agent_id.handle").value_or(0),
                       record.integer("dst_agent_id.handle").value_or(0), record.integer("bytes")});
  }

  void add_call(const JsonRecord& record) { calls_.push_back(operation_of(record)); }

  Part finish() {
    amd::Execution execution(origin_, "rocprofv3", agents_);
    execution.run().host = host_;
    execution.run().command = command_;
    execution.process(pid_);
    give_launches(execution);
    for (const KeptCopy& copy : copies_) {
      execution.add_copy({copy.operation.event, name_of(copy.operation),
                          value_or_default(agent_numbers_, copy.source),
                          value_or_default(agent_numbers_, copy.destination), copy.bytes});
    }
    for (const Operation& call : calls_) {
      const std::string_view domain =
          call.kind < kinds_.size() ? kinds_[call.kind].name : std::string_view();
      const auto message = messages_.find(call.event.correlation);
      const bool has_message = domain.starts_with("MARKER") && message != messages_.end();
      execution.add_host_event(domain, has_message ? message->second : name_of(call), call.event);
    }
    return execution.finish();
  }

 private:
  struct Kind {
    std::string name;
    std::vector<std::string> operations;
  };
  struct Symbol {
    std::string name;
    std::optional<std::int64_t> vector_registers;
    std::optional<std::int64_t> accumulation_registers;
  };
  struct Operation {
    amd::Event event;
    std::size_t kind = 0;
    std::size_t number = 0;
  };
  struct KeptDispatch {
    amd::Dispatch dispatch;  // whose agent is still a handle
    std::int64_t kernel_id = 0;
  };
  using Total = std::pair<std::int64_t, double>;
  struct CountedDispatch {
    explicit CountedDispatch(const KeptDispatch& of) : kept(of) {}
    KeptDispatch kept;
    std::vector<Total> totals;  // by counter id, over its instances
  };
  struct KeptCopy {
    Operation operation;
    std::int64_t source = 0;
    std::int64_t destination = 0;
    std::optional<std::int64_t> bytes;
  };

  static amd::Event event_of(const JsonRecord& record, const std::string& within) {
    return {.times = {record.integer(within + "start_timestamp").value_or(profile::no_time),
                      record.integer(within + "end_timestamp").value_or(profile::no_time)},
            .thread = record.integer("thread_id").value_or(0),
            // ROCm 6 names only the queue, which several streams may share.
            .stream =
                record.integer("stream_id.handle")
                    .value_or(record.integer(within + "dispatch_info.queue_id.handle").value_or(0)),
            .correlation = record.integer(within + "correlation_id.internal").value_or(0)};
  }

  static Operation operation_of(const JsonRecord& record) {
    return {event_of(record, ""), static_cast<std::size_t>(record.integer("kind").value_or(0)),
            static_cast<std::size_t>(record.integer("operation").value_or(0))};
  }

  static KeptDispatch dispatch_of(const JsonRecord& record, const std::string& within) {
    std::string path = within + "dispatch_info.";
    const auto info = [&, prefix = path.size()](std::string_view field) {
      return record.integer(path.replace(prefix, std::string::npos, field));
    };
    const auto size = [&](std::string_view field) { return info(field).value_or(0); };
    amd::Dispatch dispatch{
        event_of(record, within), {}, info("dispatch_id"), size("agent_id.handle")};
    dispatch.grid_items = {size("grid_size.x"), size("grid_size.y"), size("grid_size.z")};
    dispatch.workgroup = {size("workgroup_size.x"), size("workgroup_size.y"),
                          size("workgroup_size.z")};
    dispatch.lds_bytes = info("group_segment_size");
    dispatch.scratch_bytes = info("private_segment_size");
    return {dispatch, size("kernel_id")};
  }

  [[nodiscard]] std::string_view name_of(const Operation& operation) const {
    if (operation.kind >= kinds_.size()) return "unknown";
    const auto& names = kinds_[operation.kind].operations;
    return operation.number < names.size() ? std::string_view(names[operation.number]) : "unknown";
  }

  profile::Id give_launch(amd::Execution& execution, KeptDispatch kept) {
    Symbol& symbol = symbols_[kept.kernel_id];
    if (symbol.name.empty()) symbol.name = fmt::format("(kernel {})", kept.kernel_id);
    kept.dispatch.kernel = symbol.name;
    kept.dispatch.vector_registers = symbol.vector_registers;
    kept.dispatch.accumulation_registers = symbol.accumulation_registers;
    kept.dispatch.agent = value_or_default(agent_numbers_, kept.dispatch.agent);
    return execution.add_launch(kept.dispatch);
  }

  void give_launches(amd::Execution& execution) {
    std::unordered_map<std::optional<std::int64_t>, profile::Id> traced;
    for (const KeptDispatch& kept : dispatches_) {
      const profile::Id launch = give_launch(execution, kept);
      if (!counted_.empty()) traced[kept.dispatch.id] = launch;
    }
    amd::CounterRows counters;
    for (const CountedDispatch& counted : counted_) {
      const auto known = traced.find(counted.kept.dispatch.id);
      const profile::Id launch =
          known != traced.end() ? known->second : give_launch(execution, counted.kept);
      for (const auto& [id, total] : counted.totals) {
        const auto name = counter_names_.find(id);
        if (name != counter_names_.end()) {
          counters.add(launch, counters.column(name->second), total);
        } else {
          execution.lose(
              {"counters-unnamed"_id, "Counters that the file does not name were left out.", 1});
        }
      }
    }
    counters.give_rows_of_launches_to(execution);
  }

  std::filesystem::path origin_;
  std::optional<std::int64_t> pid_;
  std::string host_;
  std::string command_;
  amd::Agents agents_;
  std::map<std::int64_t, std::int64_t> agent_numbers_;  // by handle
  std::map<std::int64_t, std::string> counter_names_;
  std::vector<Kind> kinds_;
  std::unordered_map<std::int64_t, std::string> messages_;  // by correlation id
  std::unordered_map<std::int64_t, Symbol> symbols_;
  std::deque<KeptDispatch> dispatches_;
  std::deque<CountedDispatch> counted_;
  std::deque<KeptCopy> copies_;
  std::deque<Operation> calls_;
};

}  // namespace

bool is_json(const InputFile& file) {
  constexpr std::size_t room_for_first_key = 200;
  return std::string_view(file.head)
             .substr(0, room_for_first_key)
             .find("\"rocprofiler-sdk-tool\"") != std::string_view::npos;
}

std::vector<Part> read_json(const InputFile& file) {
  std::vector<Part> parts;
  JsonProcess process(file.path);
  const auto section = [&](std::string_view path, void (JsonProcess::*add)(const JsonRecord&)) {
    return text::JsonSection{fmt::format("rocprofiler-sdk-tool.{}", path),
                             std::bind_front(add, &process)};
  };
  const auto end_process = [&](const JsonRecord&) {
    parts.push_back(std::exchange(process, JsonProcess(file.path)).finish());
  };
  const std::vector<text::JsonSection> sections = {
      section("buffer_records.kernel_dispatch", &JsonProcess::add_dispatch),
      section("buffer_records.hip_api", &JsonProcess::add_call),
      section("buffer_records.hsa_api", &JsonProcess::add_call),
      section("buffer_records.marker_api", &JsonProcess::add_call),
      section("buffer_records.rccl_api", &JsonProcess::add_call),
      section("buffer_records.memory_copy", &JsonProcess::add_copy),
      section("callback_records.counter_collection", &JsonProcess::add_counters),
      section("metadata", &JsonProcess::add_metadata),
      section("agents", &JsonProcess::add_agent),
      section("counters", &JsonProcess::add_counter_name),
      section("strings.buffer_records", &JsonProcess::add_kind),
      section("strings.marker_api", &JsonProcess::add_message),
      section("kernel_symbols", &JsonProcess::add_symbol),
      {"rocprofiler-sdk-tool", end_process, true},
  };
  text::read_json_sections(file.path, sections);
  return parts;
}

}  // namespace memroof::import::rocprofv3
