#include "import/formats/rocprofv3/csv_files.hpp"

#include <algorithm>
#include <cstdlib>

#include "import/formats/amd/agent.hpp"
#include "import/formats/amd/dispatch_table.hpp"
#include "import/formats/amd/long_counters.hpp"
#include "import/text/table.hpp"

namespace memroof::import::rocprofv3 {
namespace {

// "2761102", for 2761102_kernel_trace.csv.
std::string_view output_name(const InputFile& file) {
  const std::string_view name = file.name;
  for (const std::string_view kind :
       {"counter_collection", "kernel_trace", "memory_copy_trace", "agent_info", "hip_api_trace",
        "hsa_api_trace", "marker_api_trace", "rccl_api_trace", "regions_trace"}) {
    if (const std::size_t at = name.rfind(kind); at != std::string_view::npos) {
      return name.substr(0, at);
    }
  }
  return "";
}

amd::Agents read_agent_info(const InputFile& file) {
  text::Table table(file.path,
                    {.required = {"Node_Id", "Agent_Type"}, .three_digits_are_grouped = true});
  const auto number = table.find_any({"Logical_Node_Id", "Node_Id"});
  amd::Agents agents;
  while (table.next_row()) {
    const auto device =
        amd::agent_device(table.text(table.find("Name")), table.text(table.find("Product_Name")),
                          [&](std::string_view field) { return table.number(table.find(field)); });
    if (!device) continue;
    agents.by_number[table.required_integer(*number)] = *device;
    agents.numbers_of_nodes[table.required_integer(table.column("Node_Id"))] =
        table.required_integer(*number);
  }
  return agents;
}

// The execution's own agent_info, else any in the folder.
amd::Agents agents_of_output(std::string_view name, const std::vector<InputFile>& agent_files) {
  if (agent_files.empty()) return {};
  const auto own = std::ranges::find(agent_files, name, output_name);
  return read_agent_info(own != agent_files.end() ? *own : agent_files.front());
}

std::optional<std::int64_t> first_timestamp(const InputFile& file) {
  if (!text::has_columns(file, {"Start_Timestamp"})) return std::nullopt;
  text::Table table(file.path, {.required = {"Start_Timestamp"}});
  if (!table.next_row()) return std::nullopt;
  const std::int64_t start_ns = amd::EventColumns(table).read(table).times.start_ns;
  return start_ns > 0 ? std::optional(start_ns) : std::nullopt;
}

struct FileGroup {
  std::string_view name;
  std::optional<std::int64_t> start_ns;
  std::vector<CsvFile> files;

  // Runs that reuse an output name leave each other's files behind, and users rename files.
  [[nodiscard]] bool takes(const CsvFile& file, std::optional<std::int64_t> its_start_ns) const {
    constexpr std::int64_t day_ns = std::int64_t{86'400} * 1'000'000'000;
    if (name != output_name(*file.file)) return false;
    if (start_ns && its_start_ns && std::abs(*start_ns - *its_start_ns) > day_ns) return false;
    return file.kind == CsvKind::calls || std::ranges::count(files, file.kind, &CsvFile::kind) == 0;
  }
};

}  // namespace

CsvKind csv_kind(const InputFile& file) {
  const auto has = [&](std::initializer_list<std::string_view> columns) {
    return text::has_columns(file, columns);
  };
  if (amd::is_from_rocprofv3(file) && amd::is_dispatch_table(file)) {
    return amd::has_long_counters(file) ? CsvKind::counters : CsvKind::kernels;
  }
  if (has({"Domain", "Function", "Start_Timestamp"})) return CsvKind::calls;
  if (has({"Direction", "Source_Agent_Id", "Start_Timestamp"})) return CsvKind::copies;
  return has({"Node_Id", "Agent_Type", "Cu_Count"}) ? CsvKind::agents : CsvKind::none;
}

std::vector<CsvExecution> csv_executions(const Request& request) {
  std::vector<FileGroup> groups;
  for (const InputFile& input : request.files) {
    const CsvFile file{&input, csv_kind(input)};
    if (file.kind == CsvKind::agents || file.kind == CsvKind::none) continue;
    const auto start_ns = first_timestamp(input);
    auto group =
        std::ranges::find_if(groups, [&](const auto& g) { return g.takes(file, start_ns); });
    if (group == groups.end()) group = groups.insert(group, {output_name(input)});
    if (!group->start_ns) group->start_ns = start_ns;
    group->files.push_back(file);
  }
  if (groups.empty()) return {};

  std::vector<InputFile> agent_files = request.neighbours();
  agent_files.insert(agent_files.begin(), request.files.begin(), request.files.end());
  std::erase_if(agent_files, [](const auto& file) { return csv_kind(file) != CsvKind::agents; });
  std::vector<CsvExecution> executions;
  for (FileGroup& group : groups) {
    std::ranges::stable_sort(group.files, {}, &CsvFile::kind);
    executions.push_back({agents_of_output(group.name, agent_files), std::move(group.files)});
  }
  return executions;
}

}  // namespace memroof::import::rocprofv3
