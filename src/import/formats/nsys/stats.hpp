#pragma once

// The tables of `nsys stats`, as CSV or text, in a file each or one after another in its output.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/format.hpp"
#include "import/text/table.hpp"

namespace memroof::import::nsys {

enum class Report : std::uint8_t { gpu_trace, api_trace, kernel_summary, copy_times, copy_sizes };
using Reports = std::map<Report, const InputFile*>;

std::vector<Report> reports_in(const InputFile& file);

// Each gives an empty profile if its tables are not there.
Part read_gpu_trace(const Reports& reports);
Part read_summaries(const Reports& reports);

// A column whose title ends in its unit, as in "Duration (us)" or "Bytes (MB)".
struct Quantity {
  text::Column column = 0;
  double scale = 1;  // to nanoseconds or bytes
};

class StatsTable {
 public:
  StatsTable(const InputFile& file, Report report);

  text::Table& rows() { return table_; }
  // Also notes, in the profile, a last row that may be cut short.
  bool next_row(profile::Profile& profile);

  [[nodiscard]] std::optional<Quantity> find(std::string_view title) const;
  [[nodiscard]] Quantity quantity(std::string_view title) const;  // throws if there is none
  // In nanoseconds or bytes.
  std::optional<std::int64_t> value(std::optional<Quantity> quantity);
  // Empty where the size was rounded to 0.
  std::optional<std::int64_t> bytes(std::optional<Quantity> quantity);

 private:
  bool is_outside_the_table(std::string_view line);

  std::string header_;
  bool has_header_ = false;
  bool ended_ = false;
  text::Table table_;
};

// For a profile whose sizes come from that column.
void note_rounded_sizes(std::optional<Quantity> sizes, profile::Profile& profile);

}  // namespace memroof::import::nsys
