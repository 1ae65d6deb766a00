#include "import/formats/amd/dispatch_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "support/text.hpp"

namespace memroof::import::amd {
namespace {

bool has_first_generation_names(const InputFile& file) {
  return text::has_columns(file, {"Index", "gpu-id", "grd", "wgr"});
}

text::TableOptions dispatch_table_options(const InputFile& file) {
  if (has_first_generation_names(file)) return {.required = {"Index", "KernelName"}};
  return {.required = {"Dispatch_ID", "Kernel_Name"}};
}

std::int64_t read_timestamp(text::Table& table, std::optional<text::Column> column) {
  // rocprofv2 can leave an unsigned 64-bit pattern where a time should be.
  const std::string_view digits = table.text(column);
  const bool overflows = digits.size() >= 19 && !text::parse_integer(digits) &&
                         digits.find_first_not_of("0123456789") == std::string_view::npos;
  return overflows ? 0 : table.integer(column).value_or(profile::no_time);
}

}  // namespace

bool is_dispatch_table(const InputFile& file) {
  const auto has = [&](std::string_view agent, std::string_view grid) {
    return text::has_columns(file, {"Dispatch_ID", agent, grid});
  };
  return has("GPU_ID", "Grid_Size") || has("GPU_ID", "GRD") || has("Agent_Id", "Grid_Size") ||
         has("Agent_Id", "Grid_Size_X") || has_first_generation_names(file);
}

bool is_from_rocprofv3(const InputFile& file) {
  return text::has_columns(file, {"Dispatch_Id", "Agent_Id"});
}

EventColumns::EventColumns(const text::Table& table)
    : start_(table.find_any({"Start_Timestamp", "BeginNs"})),
      end_(table.find_any({"End_Timestamp", "EndNs"})),
      pid_(table.find_any({"Process_Id", "PID"})),
      thread_(table.find_any({"Thread_Id", "TID"})),
      stream_(table.find_any({"Stream_Id", "Queue_Id"})),
      correlation_(table.find("Correlation_Id")) {}

Event EventColumns::read(text::Table& table) const {
  Event event{.pid = table.integer(pid_),
              .thread = table.integer(thread_).value_or(0),
              .stream = table.integer(stream_).value_or(0),
              .correlation = table.integer(correlation_).value_or(0)};
  if (text::has_lost_digits(table.text(start_)) || text::has_lost_digits(table.text(end_))) {
    event.times.rounded = true;
  } else {
    event.times = {read_timestamp(table, start_), read_timestamp(table, end_)};
  }
  return event;
}

std::int64_t read_agent(text::Table& table, std::optional<text::Column> column,
                        const Agents& agents) {
  const auto own_number = [&](std::int64_t number) {
    const auto node = agents.numbers_of_nodes.find(number);
    return agents.by_number.contains(number) || node == agents.numbers_of_nodes.end()
               ? number
               : node->second;
  };
  const std::string_view label = table.text(column);
  const std::size_t space = label.find(' ');
  if (space == std::string_view::npos || label.front() < 'A') {
    return own_number(table.integer(column).value_or(0));
  }
  const auto number = text::parse_integer(support::trimmed(label.substr(space)));
  if (!number || *number < 0) {
    table.fail(fmt::format("'{}' is no agent. Write it as 4 or as 'Agent 4'.", label));
  }
  const std::string_view kind = label.substr(0, space);
  if (support::equal_ignoring_case(kind, "CPU")) return -1 - *number;
  if (support::equal_ignoring_case(kind, "GPU") && *number < std::ssize(agents.by_number)) {
    return std::next(agents.by_number.begin(), *number)->first;
  }
  return own_number(*number);
}

DispatchTable::DispatchTable(const InputFile& file, Agents agents)
    : table_(file.path, dispatch_table_options(file)),
      agents_(std::move(agents)),
      event_(table_),
      kernel_(table_.find_any({"Kernel_Name", "KernelName"})),
      id_(table_.find_any({"Dispatch_ID", "Index"})),
      agent_(table_.find_any({"Agent_Id", "GPU_ID"})),
      lds_(table_.find_any({"LDS_Per_Workgroup", "LDS_Block_Size", "Group_Segment_Size", "LDS"})),
      scratch_(
          table_.find_any({"Scratch_Per_Workitem", "Scratch_Size", "Private_Segment_Size", "SCR"})),
      vector_registers_(table_.find_any({"Arch_VGPR", "VGPR_Count", "VGPR"})),
      accumulation_registers_(table_.find_any({"Accum_VGPR", "Accum_VGPR_Count"})),
      grid_(find_axes({"Grid_Size", "GRD"})),
      workgroup_(find_axes({"Workgroup_Size", "WGR"})) {}

std::array<DispatchTable::MaybeColumn, 3> DispatchTable::find_axes(
    std::initializer_list<std::string_view> names) const {
  const auto axis = [&](char letter) {
    return table_.find(fmt::format("{}_{}", *names.begin(), letter));
  };
  if (axis('X')) return {axis('X'), axis('Y'), axis('Z')};
  return {table_.find_any(names)};
}

std::array<std::int64_t, 3> DispatchTable::read_axes(const std::array<MaybeColumn, 3>& axes) {
  return {table_.integer(axes[0]).value_or(0), table_.integer(axes[1]).value_or(1),
          table_.integer(axes[2]).value_or(1)};
}

Dispatch DispatchTable::dispatch() {
  Dispatch row{event_.read(table_)};
  row.kernel = table_.text(kernel_);
  row.id = table_.integer(id_);
  if (!row.id) table_.fail("the row has no dispatch id. Delete it if it is a total or a remark.");
  row.agent = read_agent(table_, agent_, agents_);
  row.grid_items = read_axes(grid_);
  row.workgroup = read_axes(workgroup_);
  row.lds_bytes = table_.integer(lds_);
  row.scratch_bytes = table_.integer(scratch_);
  row.vector_registers = table_.integer(vector_registers_);
  row.accumulation_registers = table_.integer(accumulation_registers_);
  return row;
}

bool DispatchTable::describes_dispatch(std::string_view column_name) {
  static const auto known = [] {
    const auto names = support::split(
        "index dispatchid kernelname kernelid gpuid agentid node guid kind queueid queueindex "
        "streamid pid tid processid threadid correlationid xccindex grd wgr lds scr gridsize "
        "workgroupsize ldsperworkgroup scratchperworkitem vgpr sgpr archvgpr accumvgpr wavesize "
        "fbar sig obj starttimestamp endtimestamp dispatchns beginns endns completens durationns "
        "unnamed:",
        ' ');
    return std::set<std::string_view>(names.begin(), names.end());
  }();
  // Digits go too, because a joined table repeats these columns with each pass's number.
  std::string letters = support::lower_case(column_name);
  std::erase_if(letters, [](char c) {
    return std::string_view("_- .0123456789").find(c) != std::string_view::npos;
  });
  return letters.empty() || known.contains(letters);
}

}  // namespace memroof::import::amd
