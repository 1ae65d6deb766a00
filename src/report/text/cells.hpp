#pragma once

// Figures as the text report spells them. An unknown one is "-".

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/traffic.hpp"
#include "report/terminal/style.hpp"

namespace memroof::report::text {

std::string time_cell(std::optional<double> nanoseconds);
std::string bytes_cell(std::optional<double> bytes);
std::string gigabytes_per_s_cell(std::optional<double> bytes_per_s);  // without the unit
std::string flops_per_s_cell(double flops_per_s);

// "12 kernels", "1 kernel"
std::string counted(std::uint64_t count, std::string_view noun);

// A figure and its error bar: "201 MB" and "+-2.1%". One that its error exceeds is "<1.2 MB".
struct Estimate {
  std::string value;
  std::string error;

  [[nodiscard]] std::string joined() const { return error.empty() ? value : value + " " + error; }
};
Estimate estimate_cells(const Style& style, std::optional<double> bytes,
                        std::optional<double> error_bytes, double divisor = 1);

// The columns that a table of traffic has in common. All are empty for no traffic.
struct TrafficCells {
  Estimate read;
  Estimate written;
  std::string rate;
  std::string share;  // a share above 100% is marked with "*"
  std::string ceiling_share;
  std::string bar;
};
TrafficCells traffic_cells(const Style& style, const std::optional<analysis::Traffic>& traffic,
                           double divisor = 1);

// A share of a limit, coloured, and marked with "*" if it is above 100%.
std::string share_cell(const Style& style, std::optional<double> pct);

// Remarks under a table, each said once, in the order of first mention.
class Footnotes {
 public:
  void add(std::string_view text);
  void add_excess(std::string_view cause);  // what the "*" on a share means
  void add_excess(const std::optional<analysis::Traffic>& traffic);
  [[nodiscard]] std::string draw(const Style& style) const;

 private:
  std::vector<std::string> texts_;
};

// A clause from the analysis as a sentence: a capital at the start and a full stop at the end.
std::string sentence(std::string_view clause);

// Wrapped and printable.
std::string prose(std::string_view text, std::string_view lead = "  ");
// The same, with the caller's rule for the spaces at which no line may end.
std::string tied_prose(std::string_view text, std::string_view lead,
                       bool (*is_tied)(char before, std::string_view after));

}  // namespace memroof::report::text
