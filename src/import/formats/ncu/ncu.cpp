// Nsight Compute's report, and what it prints. With --csv that is the details page, with a row per
// metric, or the raw page, with a column per metric. The program's own output and ncu's log may
// surround it.

#include <algorithm>
#include <optional>

#include "import/format.hpp"
#include "import/formats/ncu/console.hpp"
#include "import/formats/ncu/launches.hpp"
#include "import/formats/ncu/log.hpp"
#include "import/formats/ncu/pages.hpp"
#include "import/formats/ncu/report.hpp"
#include "import/text/log_lines.hpp"
#include "import/text/table.hpp"

namespace memroof::import::ncu {
namespace {

constexpr std::array<std::string_view, 2> leading_columns{"Kernel Name", "Process ID"};

bool recognises(const InputFile& file) {
  return is_report(file) || text::has_columns(file, {"Kernel Name", "Process ID", "ID"}) ||
         text::has_columns(file, {"Kernel Name", "Process ID", "Invocations"}) ||
         holds_a_log(file.head) || holds_console_text(file.head);
}

// Adds a part for each output that was appended to the file. Throws NoHeader.
void read_table(const InputFile& file, const std::optional<std::string>& rank, Log& log,
                std::vector<Part>& parts) {
  text::Table table(file.path, {.required = {leading_columns.begin(), leading_columns.end()},
                                .is_remark = [&](std::string_view line) { return log.take(line); },
                                .rows_may_end_after = "Metric Value",
                                .three_digits_are_grouped = true,
                                .rank = rank});
  if (table.find("Invocations") && !table.find("Section Name"))
    table.fail("ncu misplaces the values of a summary's raw page. Run it without --page raw.");
  const auto read_page = table.find("Metric Name") ? read_details_page : read_raw_page;
  bool ends_with_launches = false;
  for (bool more = table.next_row(); more;) {
    Launches launches(file.path);
    more = read_page(table, launches);
    ends_with_launches = launches.size() > 0;
    parts.push_back({file.path, launches.finish()});
    for (auto& process : parts.back().profile.processes)
      process.rank = text::rank_number(rank.value_or(""));
  }
  if (ends_with_launches) return;
  throw support::UserError(
      file.path, "the table has no kernels, so it is cut off. Copy or write the file again.");
}

std::vector<Part> read_file(const InputFile& file, const CounterFilter& wants_counter) {
  std::vector<Part> parts;
  if (is_report(file)) {
    parts.push_back(read_report(file.path, wants_counter));
    return parts;
  }
  Log log;
  try {
    const auto ranks = text::ranks_with_table(file.path, leading_columns);
    for (const auto& rank : ranks) read_table(file, rank, log, parts);
    if (ranks.empty()) read_table(file, std::nullopt, log, parts);
  } catch (const text::NoHeader&) {
    parts = read_console_text(file.path);
  }
  if (parts.empty()) throw NothingMeasured(file.path, log.why_there_is_no_table());
  for (auto& part : parts) log.add_to(part.profile);
  return parts;
}

// Users keep a report's exports beside it, under its name.
std::vector<Part> read(const Request& request) {
  Request distinct = request;
  std::erase_if(distinct.files, [&](const InputFile& file) {
    return !is_report(file) && std::ranges::any_of(request.files, [&](const InputFile& other) {
      const std::string stem = other.name.substr(0, other.name.rfind('.'));
      return is_report(other) && file.name.starts_with(stem + '.');
    });
  });
  return read_each_file(distinct, read_file);
}

}  // namespace

extern const Format format{"Nsight Compute reports, CSV and text", recognises, read};

}  // namespace memroof::import::ncu
