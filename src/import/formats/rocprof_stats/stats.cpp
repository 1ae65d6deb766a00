// The totals that rocprof and rocprofv3 write with --stats:
// "Name","Calls","TotalDurationNs","AverageNs","Percentage"

#include <algorithm>

#include "import/format.hpp"
#include "import/formats/amd/names.hpp"
#include "import/summary.hpp"
#include "support/pattern.hpp"

namespace memroof::import::rocprof_stats {
namespace {

bool recognises(const InputFile& file) {
  return text::has_columns(file, {"Name", "Calls", "TotalDurationNs"});
}

// The tables of calls, copies and ranges have the same columns.
std::vector<Part> read_file(const InputFile& file, const CounterFilter& /*wants_counter*/) {
  static const support::Pattern other_file(
      R"((^|[._])(hip|hsa|api|copy|domain|kfd|roctx|marker|memory|allocation)_stats\.)");
  static const support::Pattern other_row(
      R"(^((__)?hip[A-Z]\w+|hsa_\w+|Copy(Host|Device)To\w+|async-copy|MEMORY_COPY\w*|KERNEL_DISPATCH|H[IS][PA]_API)$)");
  SummaryBuilder summary("rocprof", "amd");
  text::Table table(file.path, {.required = {"Name", "Calls", "TotalDurationNs"}});
  const text::Column name = table.column("Name");
  const text::Column calls = table.column("Calls");
  const text::Column time_ns = table.column("TotalDurationNs");
  SummaryRows rows;
  while (table.next_row()) {
    text::note_if_unterminated(table, summary.builder.profile);
    table.refuse_lost_digits(time_ns);
    rows.add(table, name, calls, table.integer(time_ns), &SummaryRow::time_ns);
  }
  if (rows.by_name.empty())
    throw NothingMeasured(file.path, "the table has no rows, so no kernel ran.");
  if (other_file.found_in(file.name) || std::ranges::all_of(rows.by_name, [](const auto& row) {
        return other_row.found_in(row.first);
      }))
    throw NothingMeasured(file.path,
                          "these totals are not those of kernels. Give the .stats.csv or "
                          "_kernel_stats.csv of the run.");
  for (const auto& [recorded, row] : rows.by_name) {
    const profile::Kernel kernel = amd::unified_kernel(recorded);
    summary.add_launches(summary.builder.kernel(kernel.name, kernel.mangled_name), row);
  }
  std::vector<Part> parts;
  parts.push_back({file.path, summary.builder.finish()});
  return parts;
}

std::vector<Part> read(const Request& request) { return read_each_file(request, read_file); }

}  // namespace

extern const Format format{"rocprof's statistics", recognises, read, /*repeats_others=*/true};

}  // namespace memroof::import::rocprof_stats
