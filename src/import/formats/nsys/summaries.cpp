// Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name
// Time (%),Total Time (ns),Count,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Operation
// Total (MB),Count,Avg (MB),Med (MB),Min (MB),Max (MB),StdDev (MB),Operation
//
// A row becomes that many launches or transfers, which share its totals evenly.

#include <fmt/format.h>

#include "import/builder_helpers.hpp"
#include "import/formats/nsys/stats.hpp"
#include "import/timeline/copy_words.hpp"
#include "import/timeline/limits.hpp"
#include "profile/builder.hpp"
#include "support/units.hpp"

namespace memroof::import::nsys {
namespace {

constexpr std::int64_t most_summarised_rows = 20'000'000;

struct SummaryRow {
  std::int64_t count = 0;
  std::optional<std::int64_t> time_ns, bytes;

  [[nodiscard]] std::int64_t share(std::int64_t total, std::int64_t index) const {
    return total / count + (index < total % count ? 1 : 0);
  }
};

using SummaryRows = std::map<std::string, SummaryRow>;

SummaryRows read_summary(const Reports& reports, Report report, profile::Profile& profile) {
  if (!reports.contains(report)) return {};
  StatsTable table(*reports.at(report), report);
  text::Table& rows = table.rows();
  const bool of_kernels = report == Report::kernel_summary;
  const bool of_sizes = report == Report::copy_sizes;
  const text::Column name = rows.column(of_kernels ? "Name" : "Operation");
  const text::Column count = rows.column(of_kernels ? "Instances" : "Count");
  const Quantity total = table.quantity(of_sizes ? "Total" : "Total Time");
  SummaryRows found;
  for (std::int64_t all = 0; table.next_row(profile);) {
    const std::int64_t more = rows.required_integer(count);
    if (more < 1 || rows.text(name).empty())
      rows.fail("the row lacks a name or a positive count. Mend or delete it.");
    if (more == all && text::names_a_total(rows.text(name))) continue;
    if (more > most_summarised_rows - all) {
      rows.fail(fmt::format(
          "the table counts more than the limit of {} calls. Summarise a shorter stretch.",
          support::format_count(most_summarised_rows)));
    }
    all += more;
    const auto value = of_sizes ? table.bytes(total) : table.value(total);
    if (value >= timeline::longest_span_ns)
      rows.fail("the row's total is too large to be true. Mend or delete it.");
    SummaryRow& row = found[std::string(rows.text(name))];
    auto& sum = of_sizes ? row.bytes : row.time_ns;
    sum = value && (sum || row.count == 0) ? std::optional(sum.value_or(0) + *value) : std::nullopt;
    row.count += more;
  }
  return found;
}

class SummaryExpander {
 public:
  profile::Builder builder;

  void add_launches(const std::string& symbol, const SummaryRow& row) {
    const profile::Id kernel = kernel_of_symbol(builder, symbol);
    const profile::Id shape = builder.shape({});
    auto& launches = builder.profile.launches;
    for (std::int64_t i = 0; i < row.count; ++i)
      launches.push_back(
          {work(row, i), kernel, shape, static_cast<std::uint32_t>(launches.size())});
  }

  void add_transfers(const std::string& operation, const SummaryRow& row) {
    profile::Transfer transfer;
    timeline::describe_transfer(operation, transfer);
    for (std::int64_t i = 0; i < row.count; ++i) {
      static_cast<profile::Work&>(transfer) = work(row, i);
      if (row.bytes) transfer.bytes = row.share(*row.bytes, i);
      builder.profile.transfers.push_back(transfer);
    }
  }

 private:
  profile::Work work(const SummaryRow& row, std::int64_t index) {
    if (!row.time_ns || clock_ns_ > timeline::latest_ns) return {};
    const std::int64_t start_ns = clock_ns_;
    return {start_ns, clock_ns_ += row.share(*row.time_ns, index)};
  }

  std::int64_t clock_ns_ = 0;
};

}  // namespace

Part read_summaries(const Reports& reports) {
  const auto first = reports.lower_bound(Report::kernel_summary);
  if (first == reports.end()) return {};
  SummaryExpander expander;
  profile::Profile& profile = expander.builder.profile;
  profile.runs.push_back({.source = "nsys", .has_timeline = false});
  profile.devices.push_back({.vendor = "nvidia"});
  profile.processes.emplace_back();
  for (const auto& [name, row] : read_summary(reports, Report::kernel_summary, profile))
    expander.add_launches(name, row);

  SummaryRows copies = read_summary(reports, Report::copy_times, profile);
  for (const auto& [operation, sized] : read_summary(reports, Report::copy_sizes, profile)) {
    SummaryRow& row = copies.try_emplace(operation, sized).first->second;
    if (row.count != sized.count) {
      throw support::UserError(
          reports.at(Report::copy_sizes)->path,
          fmt::format("counts {} of {} where the table of times has {}, so they are of different "
                      "captures. Give one capture's tables.",
                      sized.count, operation, row.count));
    }
    row.bytes = sized.bytes;
  }
  for (const auto& [operation, row] : copies) expander.add_transfers(operation, row);
  profile.notes.push_back({"summary-only"_id,
                           "An nsys summary gives totals over all GPUs, so each launch or copy is "
                           "taken as the mean of its row. The SQLite export has the timeline.",
                           false});
  return {first->second->path, expander.builder.finish()};
}

}  // namespace memroof::import::nsys
