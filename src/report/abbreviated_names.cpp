#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include "report/short_names.hpp"
#include "report/terminal/layout.hpp"
#include "support/pattern.hpp"

namespace memroof::report {
namespace {

using Pieces = std::vector<std::string_view>;

// Runs of letters and digits. Bytes beyond ASCII count as letters, so no character is split.
Pieces pieces_of(std::string_view name) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c >= 0x80; };
  Pieces pieces;
  for (auto first = name.begin();
       (first = std::find_if(first, name.end(), is_letter)) != name.end();) {
    const auto end = std::find_if_not(first, name.end(), is_letter);
    pieces.emplace_back(first, end);
    first = end;
  }
  return pieces;
}

// `kept` holds the pieces that stay, by position.
std::string with_only(const Pieces& pieces, const std::map<std::size_t, std::string_view>& kept) {
  std::string text;
  const char* end = nullptr;
  for (const auto& [at, piece] : kept) {
    const bool follows = end != nullptr && end + 1 == piece.data() && *end == '_';
    text.append(follows ? "_" : (at > 0 ? ".." : "")).append(piece);
    end = piece.data() + piece.size();
  }
  return end == pieces.back().data() + pieces.back().size() ? text : text + "..";
}

// The pieces in the order in which they earn a place.
std::vector<std::size_t> by_worth(std::string_view name, const Pieces& pieces,
                                  const std::vector<Pieces>& all) {
  constexpr std::array fillers{"kernel", "vectorized", "generated", "native"};
  std::vector<std::size_t> order;
  const std::size_t hints = name.find("<..");
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    if (static_cast<std::size_t>(pieces[at].data() - name.data()) > hints) order.push_back(at);
  }
  for (const Pieces& other : all) {
    const bool rival =
        !other.empty() && (hints == std::string_view::npos ? other.front() == pieces.front()
                                                           : other.back() == pieces.back());
    if (!rival) continue;
    const auto own = std::ranges::find_if(
        pieces, [&](auto piece) { return std::ranges::count(other, piece) == 0; });
    if (own != pieces.end()) order.push_back(static_cast<std::size_t>(own - pieces.begin()));
  }
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    if (std::ranges::count(fillers, pieces[at]) == 0) order.push_back(at);
  }
  return order;
}

std::string abbreviate(std::string_view name, const std::vector<Pieces>& all, std::size_t columns) {
  const Pieces pieces = pieces_of(name);
  if (display_width(name) <= columns || pieces.empty()) return cut_to(name, columns);
  std::map<std::size_t, std::string_view> kept;
  for (const auto at : by_worth(name, pieces, all)) {
    kept[at] = pieces[at];
    if (display_width(with_only(pieces, kept)) <= columns) continue;
    kept.erase(at);
    break;
  }
  return kept.empty() ? cut_to(name, columns) : with_only(pieces, kept);
}

// The first member's name, and what stands for the others in little room.
std::pair<std::string_view, std::string> without_others(std::string_view name) {
  static const support::Pattern group(R"(^(.+) and (\d+) more$)");
  const auto parts = group.groups_in(name);
  if (parts.empty()) return {name, ""};
  return {parts[1], fmt::format(" +{}", parts[2])};
}

}  // namespace

std::string group_name(std::string_view first, std::size_t members) {
  return members > 1 ? fmt::format("{} and {} more", first, members - 1) : std::string(first);
}

std::optional<std::vector<std::string>> abbreviated(const std::vector<std::string>& names,
                                                    std::size_t columns) {
  std::vector<Pieces> all(names.size());
  std::ranges::transform(names, all.begin(),
                         [](const auto& name) { return pieces_of(without_others(name).first); });
  std::vector<std::string> results(names.size());
  std::ranges::transform(names, results.begin(), [&](const std::string& name) {
    if (display_width(name) <= columns) return name;
    const auto [first, others] = without_others(name);
    return abbreviate(first, all, columns - std::min(columns, others.size())) + others;
  });
  const auto distinct = [](const auto& list) { return std::set(list.begin(), list.end()).size(); };
  return distinct(results) == distinct(names) ? std::optional(results) : std::nullopt;
}

}  // namespace memroof::report
