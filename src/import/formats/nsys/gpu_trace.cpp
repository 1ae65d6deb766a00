// Start (ns),Duration (ns),CorrId,GrdX,...,Bytes (MB),SrcMemKd,DstMemKd,Device,Ctx,Strm,Name
// 1000,50240,101,,...,8.389,Pageable,Device,NVIDIA A100 (0),1,7,[CUDA memcpy Host-to-Device]

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "import/builder_helpers.hpp"
#include "import/formats/nsys/names.hpp"
#include "import/formats/nsys/stats.hpp"
#include "import/timeline/copy_words.hpp"
#include "import/timeline/limits.hpp"
#include "import/timeline/linking.hpp"
#include "profile/builder.hpp"
#include "support/text.hpp"

namespace memroof::import::nsys {
namespace {

using timeline::small_count;
using OptionalColumn = std::optional<text::Column>;

class GpuTraceReader {
 public:
  GpuTraceReader(const InputFile& file, profile::Builder& builder)
      : builder_(&builder), table_(file, Report::gpu_trace) {}

  void read() {
    while (table_.next_row(builder_->profile)) {
      const std::string_view name = rows_->text(name_);
      if (name.empty()) rows_->fail("the row has no name. Mend or delete it.");
      if (support::lower_case(name.substr(0, 9)) == "[cuda mem" ||
          !text::is_absent(rows_->text(bytes_column()))) {
        add_transfer(name);
      } else {
        add_launch(name);
      }
    }
    note_rounded_sizes(bytes_, builder_->profile);
  }

 private:
  [[nodiscard]] OptionalColumn bytes_column() const {
    return bytes_ ? OptionalColumn(bytes_->column) : std::nullopt;
  }

  // "Tesla V100-SXM2-16GB (0)"
  profile::Id device() {
    const std::string_view label = rows_->text(device_);
    if (const auto known = devices_.find(label); known != devices_.end()) return known->second;
    const std::size_t open = std::min(label.rfind(" ("), label.size());
    const auto number = label.size() > open + 2
                            ? text::parse_integer(label.substr(open + 2, label.size() - open - 3))
                            : std::nullopt;
    return devices_[std::string(label)] =
               profile::append(builder_->profile.devices,
                               {.vendor = "nvidia",
                                .name = std::string(number ? label.substr(0, open) : label),
                                .ordinal = number.value_or(0)});
  }

  profile::Work work() {
    profile::Work work{.device = device(),
                       .stream = small_count(rows_->integer(stream_)).value_or(0),
                       .correlation = small_count(rows_->integer(correlation_)).value_or(0)};
    rows_->refuse_lost_digits(start_.column);
    const auto start_ns = table_.value(start_);
    const auto duration_ns = table_.value(duration_);
    if (start_ns && duration_ns && timeline::is_usable_span(*start_ns, *start_ns + *duration_ns)) {
      work.start_ns = *start_ns;
      work.end_ns = *start_ns + *duration_ns;
    } else {
      builder_->lose(timeline::untimed_work());
    }
    return work;
  }

  void add_launch(std::string_view symbol) {
    profile::Shape shape{.registers = small_count(rows_->integer(registers_))};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      shape.grid[axis] = small_count(rows_->integer(grid_[axis])).value_or(0);
      shape.block[axis] = small_count(rows_->integer(block_[axis])).value_or(0);
    }
    builder_->profile.launches.push_back(
        {work(), kernel_of_symbol(*builder_, symbol), builder_->shape(shape)});
  }

  void add_transfer(std::string_view name) {
    profile::Transfer transfer{work()};
    timeline::describe_transfer(
        fmt::format("{} {} {}", name, rows_->text(source_), rows_->text(destination_)), transfer);
    transfer.bytes = table_.bytes(bytes_);
    builder_->profile.transfers.push_back(transfer);
  }

  profile::Builder* builder_;
  StatsTable table_;
  text::Table* rows_ = &table_.rows();
  Quantity start_ = table_.quantity("Start");
  Quantity duration_ = table_.quantity("Duration");
  std::optional<Quantity> bytes_ = table_.find("Bytes");
  text::Column name_ = rows_->column("Name");
  OptionalColumn correlation_ = rows_->find("CorrId");
  OptionalColumn stream_ = rows_->find("Strm");
  OptionalColumn device_ = rows_->find("Device");
  OptionalColumn registers_ = rows_->find("Reg/Trd");
  OptionalColumn source_ = rows_->find("SrcMemKd");
  OptionalColumn destination_ = rows_->find("DstMemKd");
  std::array<OptionalColumn, 3> grid_{rows_->find("GrdX"), rows_->find("GrdY"),
                                      rows_->find("GrdZ")};
  std::array<OptionalColumn, 3> block_{rows_->find("BlkX"), rows_->find("BlkY"),
                                       rows_->find("BlkZ")};
  std::map<std::string, profile::Id, std::less<>> devices_;
};

// Start (ns),Duration (ns),Name,Result,CorrID,Pid,Tid,T-Pri,Thread Name
void read_api_trace(const InputFile& file, profile::Builder& builder) {
  StatsTable table(file, Report::api_trace);
  text::Table& rows = table.rows();
  const Quantity start = table.quantity("Start");
  const Quantity duration = table.quantity("Duration");
  const text::Column name = rows.column("Name");
  const text::Column correlation = rows.column("CorrID");
  const text::Column thread = rows.column("Tid");
  const OptionalColumn pid = rows.find("Pid");
  profile::Profile& profile = builder.profile;
  std::set<std::optional<std::int64_t>> pids;
  while (table.next_row(profile)) {
    rows.refuse_lost_digits(start.column);
    const auto start_ns = table.value(start);
    const auto duration_ns = table.value(duration);
    if (!start_ns || !duration_ns ||
        !timeline::is_usable_span(*start_ns, *start_ns + *duration_ns)) {
      builder.lose(timeline::untimed_call());
      continue;
    }
    pids.insert(rows.integer(pid));
    profile.api_calls.push_back(
        {{*start_ns, *start_ns + *duration_ns, builder.name(without_version(rows.text(name))), 0,
          small_count(rows.integer(thread)).value_or(0)},
         small_count(rows.integer(correlation)).value_or(0)});
  }
  if (pids.size() == 1) profile.processes.front().pid = *pids.begin();
  if (pids.size() <= 1) return;
  profile.api_calls.clear();
  profile.notes.push_back({"calls-unlinked"_id,
                           "The API calls are left out: they are of several processes, and the GPU "
                           "trace does not say whose work is whose. The SQLite export does."});
}

}  // namespace

Part read_gpu_trace(const Reports& reports) {
  if (!reports.contains(Report::gpu_trace)) return {};
  const InputFile& file = *reports.at(Report::gpu_trace);
  profile::Builder builder;
  builder.profile.runs.push_back({.source = "nsys"});
  builder.profile.processes.emplace_back();
  GpuTraceReader(file, builder).read();
  if (reports.contains(Report::api_trace)) read_api_trace(*reports.at(Report::api_trace), builder);
  timeline::put_in_order(builder.profile);
  timeline::number_graphs(builder.profile);
  return {file.path, builder.finish()};
}

}  // namespace memroof::import::nsys
