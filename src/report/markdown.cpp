#include "report/markdown.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace memroof::report::markdown {
namespace {

bool is_plain_word(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 ||
           std::string_view("%'(),./;?+-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (word.ends_with(':')) word.remove_suffix(1);
  return std::ranges::all_of(word, is_plain) && !word.starts_with("--") &&
         support::lower_case(word).find("www.") == std::string::npos;
}

}  // namespace

std::string code(std::string_view text) {
  const std::string shown = support::printable(text);
  std::string fence = "`";
  while (shown.find(fence) != std::string::npos) fence += '`';
  const char* padding = fence.size() > 1 || shown.empty() ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, padding, shown);
}

// A table is cut into cells before code spans are read. Renderers disagree on a backslash before
// an escaped bar, so that one is spelled out.
std::string code_in_table(std::string_view text) {
  std::string cell;
  for (const char c : code(text)) {
    if (c == '|') cell += cell.ends_with('\\') ? "x5c\\" : "\\";
    cell += c;
  }
  return cell;
}

std::string prose(std::string_view text) {
  const std::string shown = support::printable(text);
  std::vector<std::string> words;
  for (auto word : support::split(shown, ' ')) {
    if (word.empty()) continue;
    if (is_plain_word(word)) {
      words.emplace_back(word);
      continue;
    }
    const std::size_t end = std::max<std::size_t>(word.find_last_not_of(".,;") + 1, 1);
    words.push_back(code(word.substr(0, end)).append(word.substr(end)));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace memroof::report::markdown
