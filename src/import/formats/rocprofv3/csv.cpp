#include "import/formats/rocprofv3/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "import/formats/amd/dispatch_table.hpp"
#include "import/formats/amd/long_counters.hpp"
#include "import/formats/rocprofv3/csv_files.hpp"

namespace memroof::import::rocprofv3 {
namespace {

std::string_view kind_of_row(const text::Table& table, text::Column column) {
  const std::string_view kind = table.text(column);
  if (kind.find('_') != std::string_view::npos) return kind;
  table.fail(
      fmt::format("'{}' is no {} of rocprofv3's. Delete the row if it is a total or a remark.",
                  kind, table.columns()[column]));
}

// The traces of one output name. CSV that was exported from rocpd may hold several processes,
// which its Guid column tells apart.
class CsvTraces {
 public:
  explicit CsvTraces(const CsvExecution& source) : source_(&source) {}

  void add_calls(const InputFile& file) {
    text::Table table(file.path, {.required = {"Domain", "Function"}});
    const amd::EventColumns columns(table);
    const text::Column domain = table.column("Domain");
    const text::Column function = table.column("Function");
    for (const auto guid = table.find("Guid"); table.next_row();) {
      execution(table.text(guid))
          .add_host_event(kind_of_row(table, domain), table.text(function), columns.read(table));
    }
  }

  void add_kernels(const InputFile& file) {
    amd::DispatchTable dispatches(file, source_->agents);
    text::Table& table = dispatches.table();
    for (const auto guid = table.find("Guid"); table.next_row();) {
      const amd::Dispatch dispatch = dispatches.dispatch();
      launches_[{dispatch.thread, dispatch.id}] = execution(table.text(guid)).add_launch(dispatch);
    }
  }

  void add_copies(const InputFile& file) {
    text::Table table(file.path, {.required = {"Direction", "Source_Agent_Id"}});
    const amd::EventColumns columns(table);
    const text::Column direction = table.column("Direction");
    const text::Column from = table.column("Source_Agent_Id");
    const auto to = table.find("Destination_Agent_Id");
    const auto bytes = table.find_any({"Bytes", "Size"});
    for (const auto guid = table.find("Guid"); table.next_row();) {
      execution(table.text(guid))
          .add_copy({columns.read(table), kind_of_row(table, direction),
                     amd::read_agent(table, from, source_->agents),
                     amd::read_agent(table, to, source_->agents), table.integer(bytes)});
    }
  }

  // Counters that were read while these kernels were traced belong to the same launches.
  bool take_counters(const amd::LongCounters& counters) {
    if (executions_.size() != 1 || counters.passes() != 1) return false;
    amd::Execution& traced = executions_.begin()->second;
    const auto find_launch = [&](const amd::Dispatch& dispatch) -> std::optional<profile::Id> {
      const auto found = launches_.find({dispatch.thread, dispatch.id});
      return found == launches_.end() ? std::nullopt : std::optional(found->second);
    };
    const amd::Dispatch& first = counters.first_dispatch(0);
    const auto launch = find_launch(first);
    if (!launch) return false;
    // Containers hand out the same thread ids run after run.
    const profile::Launch& same = traced.profile().launches[*launch];
    if (first.times.start_ns > 0 && same.timed() &&
        (first.times.start_ns > same.end_ns || first.times.end_ns < same.start_ns)) {
      return false;
    }
    counters.give_to(traced, 0, find_launch);
    return true;
  }

  void finish_into(std::vector<Part>& parts) {
    for (auto& [guid, each] : executions_) parts.push_back(each.finish());
  }

 private:
  amd::Execution& execution(std::string_view guid) {
    if (const auto known = executions_.find(guid); known != executions_.end()) return known->second;
    const auto& files = source_->files;
    const auto kernels = std::ranges::find(files, CsvKind::kernels, &CsvFile::kind);
    const InputFile& origin = *(kernels != files.end() ? *kernels : files.front()).file;
    return executions_.try_emplace(std::string(guid), origin.path, "rocprofv3", source_->agents)
        .first->second;
  }

  const CsvExecution* source_;
  std::map<std::string, amd::Execution, std::less<>> executions_;
  std::map<std::pair<std::int64_t, std::optional<std::int64_t>>, profile::Id>
      launches_;  // by thread and dispatch id
};

void read_csv_execution(const CsvExecution& source, std::vector<Part>& parts) {
  CsvTraces traces(source);
  for (const auto& [file, kind] : source.files) {
    if (kind == CsvKind::calls) traces.add_calls(*file);
    if (kind == CsvKind::kernels) traces.add_kernels(*file);
    if (kind == CsvKind::copies) traces.add_copies(*file);
    if (kind != CsvKind::counters) continue;
    const amd::LongCounters counters(*file, source.agents);
    if (traces.take_counters(counters)) continue;
    for (std::size_t pass = 0; pass < counters.passes(); ++pass) {
      amd::Execution execution(file->path, "rocprofv3", source.agents);
      counters.give_to(execution, pass);
      parts.push_back(execution.finish());
    }
  }
  traces.finish_into(parts);
}

}  // namespace

bool is_csv(const InputFile& file) { return csv_kind(file) != CsvKind::none; }

std::vector<Part> read_csv(const Request& request) {
  std::vector<Part> parts;
  for (const CsvExecution& source : csv_executions(request)) read_csv_execution(source, parts);
  return parts;
}

}  // namespace memroof::import::rocprofv3
