#include "report/wording/places.hpp"

#include <fmt/ranges.h>

#include "support/text.hpp"

namespace memroof::report::text {

std::string place_words(const analysis::Place& place, bool in_full) {
  std::vector<std::string> words;
  if (!place.part.empty() && place.part != place.line) words.push_back(place.part);
  if (!place.line.empty()) {
    const std::string others = in_full ? fmt::format(" and {} other line{}", place.other_lines,
                                                     place.other_lines == 1 ? "" : "s")
                                       : "+";
    words.push_back(place.line + (place.other_lines > 0 ? others : ""));
  }
  if (in_full && !place.caller.empty()) words.push_back("called from " + place.caller);
  return support::printable(fmt::format("{}", fmt::join(words, ", ")));
}

std::string placed_name(const analysis::Place& place, const std::string& kernel, bool in_full) {
  const std::string words = place_words(place, in_full);
  if (words.empty()) return kernel;
  return in_full ? fmt::format("{} ({})", words, kernel) : fmt::format("{}: {}", words, kernel);
}

}  // namespace memroof::report::text
