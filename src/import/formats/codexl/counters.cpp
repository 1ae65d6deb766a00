// #API=OpenCL
// Method, ExecutionOrder, GlobalWorkSize, WorkGroupSize, Time, VGPRs, FetchSize, WriteSize
// scale__k1_Fiji1, 1, { 4096 4096 1}, { 16 16 1}, 0.40000, 4, 65536.00, 65536.00

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "import/counter_grid.hpp"
#include "import/formats/amd/names.hpp"
#include "import/formats/codexl/session.hpp"
#include "import/text/header.hpp"
#include "import/text/table.hpp"
#include "import/timeline/limits.hpp"

namespace memroof::import::codexl {
namespace {

struct Method {
  std::string_view kernel;
  std::string_view device;
};

// "scale__k1_Fiji1" has the kernel, its number, the device and its number; HSA has "scale_gfx900".
Method split_method(std::string_view method) {
  const std::size_t mark = method.rfind("__k");
  const std::size_t after =
      mark == std::string_view::npos ? mark : method.find_first_not_of("0123456789", mark + 3);
  Method parts{method, ""};
  if (after != std::string_view::npos && after > mark + 3 && method[after] == '_') {
    parts = {method.substr(0, mark), method.substr(after + 1)};
    if (!parts.device.empty() && std::isdigit(static_cast<unsigned char>(parts.device.back())) != 0)
      parts.device.remove_suffix(1);
  } else if (const std::size_t target = method.rfind("_gfx"); target != std::string_view::npos) {
    parts = {method.substr(0, target),
             method.substr(target + 1, std::string_view("gfx900").size())};
  }
  return parts;
}

bool describes_the_dispatch(std::string_view column) {
  constexpr std::array names = {"Method",         "ExecutionOrder", "ThreadID",        "CallIndex",
                                "GlobalWorkSize", "WorkGroupSize",  "GroupWorkSize",   "Time",
                                "KernelTime",     "LocalMemSize",   "LocalMem",        "VGPRs",
                                "SGPRs",          "ScratchRegs",    "MemTransferSize", ""};
  return std::ranges::any_of(
      names, [&](const char* name) { return text::same_column_name(column, name); });
}

std::string counter_name(std::string_view column) {
  if (text::same_column_name(column, "CacheHit") || text::same_column_name(column, "L2CacheHit"))
    return "L2CacheHit";
  return amd::unified_counter(column).name;
}

class CounterReader {
 public:
  CounterReader(const std::filesystem::path& path, Session& session)
      : session_(&session),
        table_(path,
               {.required = {"Method", "ExecutionOrder"}, .is_remark = [](std::string_view line) {
                  return line.starts_with('#') || line.starts_with("\"#");
                }}) {
    for (text::Column column = 0; column < table_.columns().size(); ++column) {
      const std::string& name = table_.columns()[column];
      if (!describes_the_dispatch(name))
        counters_.emplace_back(column, grid_.column(counter_name(name)));
    }
  }

  void read(const CounterFilter& wants_counter) {
    profile::Profile& profile = session_->profile();
    profile.runs.front().has_timeline = false;
    while (table_.next_row()) {
      const std::string_view method = table_.text(method_);
      if (method.empty()) table_.fail("the row names no kernel. Mend or delete it.");
      if (text::names_a_total(method)) continue;
      if (table_.text(order_).empty())
        table_.fail("the row has no ExecutionOrder. Delete it if it is a total or a remark.");
      if (method.ends_with("HostToDevice") && bytes_) {
        add_copy(Direction::h2d);
      } else if (method.ends_with("DeviceToHost") && bytes_) {
        add_copy(Direction::d2h);
      } else {
        add_launch(split_method(method));
      }
      text::note_if_unterminated(table_, profile);
    }
    if (auto table = grid_.table(wants_counter); !table.counters.empty())
      profile.counter_tables.push_back(std::move(table));
  }

 private:
  using Optional = std::optional<text::Column>;

  std::optional<double> amount(Optional column) {
    const auto value = table_.number(column);
    if (value && (*value < 0 || *value > 1e15)) {
      table_.fail(fmt::format("{} cannot be {}. Mend or delete the row.", table_.columns()[*column],
                              *value));
    }
    return value;
  }

  // Users add columns of text. In those that give the bytes, text is an error.
  [[nodiscard]] bool is_annotation(text::Column column) const {
    const std::string_view field = table_.text(column);
    return !text::parse_number_with_either_mark(field) &&
           !counter_name(table_.columns()[column]).ends_with("_SIZE");
  }

  std::optional<std::uint32_t> count(Optional column) {
    return timeline::small_count(table_.integer(column));
  }

  // Only durations are known, so the rows are laid end to end.
  profile::Work work_on(std::string_view device) {
    profile::Work work{.device = session_->device(device)};
    const auto milliseconds = amount(time_);
    if (milliseconds > 0 &&
        *milliseconds * 1e6 < static_cast<double>(timeline::longest_span_ns - clock_ns_)) {
      work.start_ns = clock_ns_;
      work.end_ns = clock_ns_ += std::llround(*milliseconds * 1e6);
    }
    return work;
  }

  void add_copy(Direction direction) {
    profile::Transfer copy{work_on("")};
    copy.direction = direction;
    if (const auto bytes = table_.integer(bytes_); bytes >= 0) copy.bytes = *bytes;
    session_->profile().transfers.push_back(copy);
  }

  void add_launch(const Method& method) {
    profile::Shape shape = shape_of(table_.text(global_size_), table_.text(local_size_));
    shape.shared_bytes = count(local_memory_);
    shape.registers = count(registers_);
    if (const auto words = count(scratch_registers_)) shape.scratch_bytes = 4 * *words;
    const profile::Launch launch{work_on(method.device), session_->kernel(method.kernel),
                                 session_->builder.shape(shape), count(order_).value_or(0)};
    const profile::Id id = profile::append(session_->profile().launches, launch);
    if (launch.timed()) grid_.set_duration(id, static_cast<double>(launch.duration_ns()));
    for (const auto& [column, counter] : counters_) {
      if (is_annotation(column)) continue;
      if (const auto value = amount(column)) grid_.set(id, counter, *value);
    }
  }

  Session* session_;
  text::Table table_;
  text::Column method_ = table_.column("Method");
  text::Column order_ = table_.column("ExecutionOrder");
  Optional time_ = table_.find_any({"Time", "KernelTime"});
  Optional global_size_ = table_.find("GlobalWorkSize");
  Optional local_size_ = table_.find_any({"WorkGroupSize", "GroupWorkSize"});
  Optional local_memory_ = table_.find_any({"LocalMemSize", "LocalMem"});
  Optional registers_ = table_.find("VGPRs");
  Optional scratch_registers_ = table_.find("ScratchRegs");
  Optional bytes_ = table_.find("MemTransferSize");
  CounterGrid grid_;
  std::vector<std::pair<text::Column, std::size_t>> counters_;
  std::int64_t clock_ns_ = 0;
};

}  // namespace

void read_counters(const std::filesystem::path& path, const CounterFilter& wants_counter,
                   Session& session) {
  CounterReader(path, session).read(wants_counter);
}

}  // namespace memroof::import::codexl
