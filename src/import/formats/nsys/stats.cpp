#include "import/formats/nsys/stats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "import/text/header.hpp"
#include "import/timeline/limits.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::import::nsys {
namespace {

using Scale = std::pair<std::string_view, double>;
constexpr auto unit_scales = std::to_array<Scale>({{"ns", 1},
                                                   {"nsec", 1},
                                                   {"us", 1e3},
                                                   {"\u03bcs", 1e3},
                                                   {"\u00b5s", 1e3},
                                                   {"usec", 1e3},
                                                   {"ms", 1e6},
                                                   {"msec", 1e6},
                                                   {"s", 1e9},
                                                   {"sec", 1e9},
                                                   {"b", 1},
                                                   {"kb", 1e3},
                                                   {"mb", 1e6},
                                                   {"gb", 1e9},
                                                   {"kib", 0x1p10},
                                                   {"mib", 0x1p20},
                                                   {"gib", 0x1p30}});

struct Layout {
  Report report;
  std::array<std::string_view, 3> columns;
};

constexpr auto report_layouts = std::to_array<Layout>({
    {Report::gpu_trace, {"CorrId", "GrdX", "Strm"}},
    {Report::api_trace, {"CorrID", "Result", "Tid"}},
    {Report::kernel_summary, {"Time (%)", "Instances", "Name"}},
    {Report::kernel_summary, {"Time(%)", "Instances", "Name"}},
    {Report::copy_times, {"Time (%)", "Count", "Operation"}},
    {Report::copy_sizes, {"Total (MB)", "Count", "Operation"}},
    {Report::copy_sizes, {"Total (MiB)", "Count", "Operation"}},
    {Report::copy_sizes, {"Total (B)", "Count", "Operation"}},
});

bool has_layout(const InputFile& file, const Layout& layout) {
  return text::has_columns(file, {layout.columns[0], layout.columns[1], layout.columns[2]},
                           /*may_be_aligned=*/true);
}

std::vector<std::string_view> columns_of(const InputFile& file, Report report) {
  const auto& columns = std::ranges::find_if(report_layouts, [&](const Layout& layout) {
                          return layout.report == report && has_layout(file, layout);
                        })->columns;
  return {columns.begin(), columns.end()};
}

}  // namespace

std::vector<Report> reports_in(const InputFile& file) {
  std::vector<Report> reports;
  for (const Layout& layout : report_layouts) {
    if (has_layout(file, layout)) reports.push_back(layout.report);
  }
  return reports;
}

StatsTable::StatsTable(const InputFile& file, Report report)
    : table_(file.path,
             {.required = columns_of(file, report),
              .is_remark = [this](std::string_view line) { return is_outside_the_table(line); },
              .may_be_aligned = true}) {
  has_header_ = true;
}

// On standard output, nsys announces each table before it prints it.
bool StatsTable::is_outside_the_table(std::string_view line) {
  if (!has_header_) {
    header_ = line;
    return false;
  }
  constexpr std::array announcements = {"** ",    "Processing ", "Running ",  "Generating ",
                                        "NOTICE", "SKIPPED",     "Generated:"};
  // A spreadsheet may have quoted it.
  const auto text = line.substr(std::min(line.find_first_not_of(" \t\",;"), line.size()));
  const auto begins_it = [&](const char* words) { return text.starts_with(words); };
  ended_ = line != header_ && (ended_ || std::ranges::any_of(announcements, begins_it));
  return ended_;
}

bool StatsTable::next_row(profile::Profile& profile) {
  if (!table_.next_row()) return false;
  text::note_if_unterminated(table_, profile);
  return true;
}

std::optional<Quantity> StatsTable::find(std::string_view title) const {
  for (text::Column column = 0; column < table_.columns().size(); ++column) {
    const std::string_view name = table_.columns()[column];
    const std::size_t open = name.rfind('(');
    if (open == std::string_view::npos || !name.ends_with(')')) continue;
    std::string_view stem = name.substr(0, open);
    while (stem.ends_with(' ') || stem.ends_with('_') || stem.ends_with('-')) stem.remove_suffix(1);
    if (!text::same_column_name(stem, title)) continue;
    const std::string unit = support::lower_case(name.substr(open + 1, name.size() - open - 2));
    const auto* const known = std::ranges::find(unit_scales, unit, &Scale::first);
    if (known != unit_scales.end()) return Quantity{column, known->second};
  }
  return std::nullopt;
}

Quantity StatsTable::quantity(std::string_view title) const {
  if (const auto found = find(title)) return *found;
  throw support::UserError(table_.path(),
                           fmt::format("the table has no column '{}' with a known unit. Write it "
                                       "again with 'nsys stats --format csv'.",
                                       title));
}

std::optional<std::int64_t> StatsTable::value(std::optional<Quantity> quantity) {
  if (!quantity) return std::nullopt;
  if (quantity->scale > 1 && text::is_grouped_by_points(table_.text(quantity->column))) {
    table_.fail(
        fmt::format("{:.60} in column {} has no decimals, so a spreadsheet has taken the "
                    "decimal point for digit grouping. Use the original file.",
                    table_.text(quantity->column), table_.columns()[quantity->column]));
  }
  const auto number = quantity->scale == 1 ? std::optional<double>(table_.integer(quantity->column))
                                           : table_.number(quantity->column);
  if (!number) return std::nullopt;
  if (*number < 0 || *number * quantity->scale >= static_cast<double>(timeline::latest_ns)) {
    table_.fail(fmt::format("{} cannot be {}. Mend or delete the row.",
                            table_.columns()[quantity->column], *number));
  }
  return quantity->scale == 1 ? *table_.integer(quantity->column)
                              : std::llround(*number * quantity->scale);
}

std::optional<std::int64_t> StatsTable::bytes(std::optional<Quantity> quantity) {
  const auto size = value(quantity);
  return size == 0 && quantity->scale > 1 ? std::nullopt : size;
}

void note_rounded_sizes(std::optional<Quantity> sizes, profile::Profile& profile) {
  if (!sizes || sizes->scale <= 1e3 || profile.transfers.empty()) return;
  profile.notes.push_back({"sizes-rounded"_id,
                           fmt::format("The table rounds sizes to {}, and those rounded to 0 are "
                                       "unknown. The SQLite export has them exactly.",
                                       support::format_bytes(sizes->scale / 1e3)),
                           false});
}

}  // namespace memroof::import::nsys
