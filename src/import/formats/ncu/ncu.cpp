// What `ncu --csv` prints: the details page, with a row per metric, or the raw page, with a column
// per metric. The program's own output and ncu's log may surround the table.

#include <optional>

#include "import/format.hpp"
#include "import/formats/ncu/launches.hpp"
#include "import/formats/ncu/log.hpp"
#include "import/formats/ncu/pages.hpp"
#include "import/text/table.hpp"

namespace memroof::import::ncu {
namespace {

bool recognises(const InputFile& file) {
  return text::has_columns(file, {"Kernel Name", "Process ID", "ID"}) || holds_a_log(file.head);
}

// A part for each output appended to the file.
std::vector<Part> read_file(const InputFile& file, const CounterFilter& /*wants_counter*/) {
  Log log;
  std::optional<text::Table> table;
  try {
    table.emplace(file.path, text::TableOptions{
                                 .required = {"Kernel Name", "Process ID", "ID"},
                                 .is_remark = [&](std::string_view line) { return log.take(line); },
                                 .rows_may_end_after = "Metric Value",
                                 .three_digits_are_grouped = true});
  } catch (const text::NoHeader&) {
    throw NothingMeasured(file.path, log.why_there_is_no_table());
  }
  const auto read_page = table->find("Metric Name") ? read_details_page : read_raw_page;
  std::vector<Part> runs;
  for (bool more = table->next_row(); more;) {
    Launches launches(*table);
    more = read_page(*table, launches);
    runs.push_back({file.path, launches.finish()});
  }
  if (runs.empty() || runs.back().profile.launches.empty()) {
    throw support::UserError(
        file.path, "the table has no kernels, so it is cut off. Copy or write the file again.");
  }
  for (auto& run : runs) log.add_to(run.profile);
  return runs;
}

std::vector<Part> read(const Request& request) { return read_each_file(request, read_file); }

}  // namespace

extern const Format format{"Nsight Compute CSV", recognises, read};

}  // namespace memroof::import::ncu
