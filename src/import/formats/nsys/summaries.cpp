// Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name
// Time (%),Total Time (ns),Count,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Operation
// Total (MB),Count,Avg (MB),Med (MB),Min (MB),Max (MB),StdDev (MB),Operation

#include <fmt/format.h>

#include "import/builder_helpers.hpp"
#include "import/formats/nsys/stats.hpp"
#include "import/summary.hpp"

namespace memroof::import::nsys {
namespace {

std::map<std::string, SummaryRow> read_summary(const Reports& reports, Report report,
                                               profile::Profile& profile) {
  if (!reports.contains(report)) return {};
  StatsTable table(*reports.at(report), report);
  text::Table& rows = table.rows();
  const bool of_kernels = report == Report::kernel_summary;
  const bool of_sizes = report == Report::copy_sizes;
  const text::Column name = rows.column(of_kernels ? "Name" : "Operation");
  const text::Column count = rows.column(of_kernels ? "Instances" : "Count");
  const Quantity total = table.quantity(of_sizes ? "Total" : "Total Time");
  SummaryRows found;
  while (table.next_row(profile)) {
    found.add(rows, name, count, of_sizes ? table.bytes(total) : table.value(total),
              of_sizes ? &SummaryRow::bytes : &SummaryRow::time_ns);
  }
  return std::move(found.by_name);
}

}  // namespace

Part read_summaries(const Reports& reports) {
  const auto first = reports.lower_bound(Report::kernel_summary);
  if (first == reports.end()) return {};
  SummaryBuilder summary("nsys", "nvidia");
  profile::Profile& profile = summary.builder.profile;
  for (const auto& [name, row] : read_summary(reports, Report::kernel_summary, profile))
    summary.add_launches(kernel_of_symbol(summary.builder, name), row);

  auto copies = read_summary(reports, Report::copy_times, profile);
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
  for (const auto& [operation, row] : copies) summary.add_transfers(operation, row);
  return {first->second->path, summary.builder.finish()};
}

}  // namespace memroof::import::nsys
