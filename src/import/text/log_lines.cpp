#include "import/text/log_lines.hpp"

#include <string>

#include "import/text/numbers.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace memroof::import::text {

LogLine without_label(std::string_view line) {
  static const std::string time =
      R"((?:(?:\[?(?:\d{4}-\d\d-\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?:?)"
      R"(|\[ *\d+\.\d+\])(?: |$))?)";
  static const support::Pattern label(
      "^" + time +
      R"((?:(?:\x1b\[\d+m)* *(\d+:|\[\d+\]|\(\w+ pid=\d+[^)]*\))(?:\x1b\[0m)?(?: |$)|(\[[^\]]*,\d+\]<std\w+>:|\[[a-z]+\d+\]:) ?)?)" +
      time);
  const auto groups = label.groups_in(line);
  return {groups.at(1).empty() ? groups.at(2) : groups.at(1), line.substr(groups.at(0).size())};
}

std::optional<std::int64_t> rank_number(std::string_view rank) {
  static const support::Pattern number(R"(^[^(]*?(\d+)[:\]][^\d]*$)");
  const auto groups = number.groups_in(rank);
  return groups.empty() ? std::nullopt : parse_all<std::int64_t>(groups[1]);
}

std::vector<std::size_t> columns_of_ruler(std::string_view line) {
  std::vector<std::size_t> starts;
  if (line.find_first_not_of("- \r") != line.npos) return starts;
  for (std::size_t at = 0; (at = line.find('-', at)) != line.npos; at = line.find(' ', at))
    starts.push_back(at);
  if (starts.size() < 3) starts.clear();
  return starts;
}

std::optional<std::vector<std::string_view>> cells_at(std::string_view line,
                                                      std::span<const std::size_t> starts) {
  std::vector<std::string_view> cells;
  for (std::size_t column = 0, from = 0; column < starts.size(); ++column) {
    const std::size_t end =
        column + 1 < starts.size() ? std::min(starts[column + 1], line.size()) : line.size();
    if (end < line.size() && line[end - 1] != ' ') return std::nullopt;
    cells.push_back(support::trimmed(line.substr(from, end - from)));
    from = end;
  }
  return cells;
}

}  // namespace memroof::import::text
