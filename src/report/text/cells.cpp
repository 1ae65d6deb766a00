#include "report/text/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "report/numbers.hpp"
#include "report/terminal/layout.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::report::text {

std::string time_cell(std::optional<double> nanoseconds) {
  return nanoseconds ? support::format_time(*nanoseconds) : "-";
}

std::string bytes_cell(std::optional<double> bytes) {
  return bytes ? support::format_bytes(*bytes) : "-";
}

std::string gigabytes_per_s_cell(std::optional<double> bytes_per_s) {
  return bytes_per_s ? format_gigabytes(*bytes_per_s) : "-";
}

std::string flops_per_s_cell(double flops_per_s) {
  const bool tera = flops_per_s >= 1e12;
  return format_gigabytes(tera ? flops_per_s / 1e3 : flops_per_s) +
         (tera ? " TFLOP/s" : " GFLOP/s");
}

std::string counted(std::uint64_t count, std::string_view noun) {
  const char* plural = noun.ends_with("ch") || noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", support::format_count(count), noun, count == 1 ? "" : plural);
}

Estimate estimate_cells(const Style& style, std::optional<double> bytes,
                        std::optional<double> error_bytes, double divisor) {
  if (!bytes) return {"-"};
  if (error_bytes.value_or(0) <= 0) return {bytes_cell(*bytes / divisor)};
  if (*error_bytes >= *bytes) return {"<" + bytes_cell((*bytes + *error_bytes) / divisor)};
  const double pct = std::ceil(100 * *error_bytes / *bytes);
  return {bytes_cell(*bytes / divisor),
          style.paint(fmt::format("{}{:.0f}%", style.graphics ? "±" : "+-", pct), Tone::faint)};
}

std::string share_cell(const Style& style, std::optional<double> pct) {
  if (!pct) return "-";
  return style.paint(format_pct(pct) + (*pct > 100 ? "*" : ""), tone_for_share(*pct));
}

TrafficCells traffic_cells(const Style& style, const std::optional<analysis::Traffic>& traffic,
                           double divisor) {
  constexpr std::size_t bar_columns = 5;
  if (!traffic) return {};
  TrafficCells cells{
      .read = estimate_cells(style, traffic->read_bytes, traffic->read_error_bytes, divisor),
      .written = estimate_cells(style, traffic->write_bytes, traffic->write_error_bytes, divisor),
      .rate = gigabytes_per_s_cell(traffic->bytes_per_s),
      .share = share_cell(style, traffic->pct_of_peak),
      .ceiling_share = traffic->pct_of_ceiling ? share_cell(style, traffic->pct_of_ceiling) : ""};
  if (traffic->pct_of_peak) cells.bar = style.bar(*traffic->pct_of_peak, bar_columns);

  if (traffic->least_bytes_per_s && traffic->method == analysis::Method::counted) {
    cells.rate = ">" + gigabytes_per_s_cell(traffic->least_bytes_per_s);
    if (traffic->least_pct_of_peak >= 0.1)
      cells.share = ">" + format_pct(traffic->least_pct_of_peak);
  }
  const double error_bytes = traffic->error_bytes.value_or(0);
  if (!traffic->bytes_per_s || error_bytes <= 0 || error_bytes < *traffic->bytes) return cells;
  // The error swamps the figure, so only its upper end means anything.
  const double high = *traffic->bytes > 0 ? 1 + error_bytes / *traffic->bytes : 0;
  const auto at_most = [&](std::optional<double> pct) {
    return pct && high > 0 && *pct * high <= 100 ? "<" + format_pct(std::max(*pct * high, 0.1))
                                                 : "-";
  };
  cells.rate = high > 0 ? "<" + gigabytes_per_s_cell(*traffic->bytes_per_s * high) : "-";
  cells.share = at_most(traffic->pct_of_peak);
  if (traffic->pct_of_ceiling) cells.ceiling_share = "-";
  return cells;
}

void Footnotes::add(std::string_view text) {
  if (!text.empty() && std::ranges::find(texts_, text) == texts_.end()) texts_.emplace_back(text);
}

void Footnotes::add_excess(std::string_view cause) {
  if (!cause.empty()) add(fmt::format("* Above 100%: {}.", cause));
}

void Footnotes::add_excess(const std::optional<analysis::Traffic>& traffic) {
  if (traffic) add_excess(traffic->excess_cause);
}

std::string Footnotes::draw(const Style& style) const {
  std::string result;
  for (const auto& text : texts_) {
    const std::string lines = prose(text);
    for (const auto line : support::split(lines, '\n')) {
      if (!line.empty()) result += style.paint(line, Tone::faint) + "\n";
    }
  }
  return result;
}

std::string sentence(std::string_view clause) {
  std::string text(clause);
  if (text.empty()) return text;
  // A counter's name keeps its spelling.
  if (clause.substr(0, clause.find(' ')).find('_') == clause.npos) {
    text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  }
  return text.ends_with('.') ? text : text + ".";
}

std::string prose(std::string_view text, std::string_view lead) {
  // A figure stays on one line with its unit.
  static const support::Pattern unit(R"(^([num]?s|[kMGT]B)\b)");
  return tied_prose(text, lead, [](char before, std::string_view after) {
    return std::isdigit(static_cast<unsigned char>(before)) != 0 &&
           unit.found_in(after.substr(0, 3));
  });
}

std::string tied_prose(std::string_view text, std::string_view lead,
                       bool (*is_tied)(char before, std::string_view after)) {
  constexpr char tie = '\x01';  // Printable text has no control character to clash.
  std::string tied = support::printable(text);
  for (std::size_t i = 1; i < tied.size(); ++i) {
    if (tied[i] == ' ' && is_tied(tied[i - 1], std::string_view(tied).substr(i + 1))) tied[i] = tie;
  }
  std::string lines = paragraph(tied, lead);
  std::ranges::replace(lines, tie, ' ');
  return lines;
}

}  // namespace memroof::report::text
