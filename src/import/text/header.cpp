#include "import/text/header.hpp"

#include <algorithm>

#include "import/text/log_lines.hpp"
#include "import/text/table.hpp"
#include "support/spaces.hpp"

namespace memroof::import::text {
namespace {

constexpr auto fold_name_letter = [](char c) {
  if (c >= 'A' && c <= 'Z') return static_cast<char>(c - 'A' + 'a');
  return c == ' ' || c == '-' ? '_' : c;
};

bool mentions_all(std::string_view text, std::span<const std::string_view> names) {
  std::string storage;
  text = support::with_plain_spaces(text, storage);
  return std::ranges::all_of(names, [&](std::string_view name) {
    return name.empty() ||
           !std::ranges::search(text, name, {}, fold_name_letter, fold_name_letter).empty();
  });
}

bool has_field(const Fields& fields, std::string_view name) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (same_column_name(fields[i], name)) return true;
  }
  return false;
}

}  // namespace

bool has_fields(const Fields& fields, std::span<const std::string_view> names) {
  return std::ranges::all_of(names, [&](auto name) { return has_field(fields, name); });
}

bool same_column_name(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, fold_name_letter, fold_name_letter);
}

std::optional<char> header_separator(std::string_view line, std::span<const std::string_view> names,
                                     Fields& fields, bool may_be_aligned) {
  if (line.empty() || !mentions_all(line, names)) return std::nullopt;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    if (separator == ' ' && !may_be_aligned) break;
    fields.split(line, separator);
    if (has_fields(fields, names)) return separator;
  }
  return std::nullopt;
}

bool has_columns(const InputFile& file, std::initializer_list<std::string_view> names,
                 bool may_be_aligned) {
  if (file.is_database()) return false;  // its schema can look like a header
  std::string_view rest = without_byte_order_mark(file.head);
  const char line_ending = line_ending_of(rest);
  Fields fields;
  while (!rest.empty()) {
    const auto line = rest.substr(0, rest.find(line_ending));
    const std::span wanted(names.begin(), names.size());
    if (mentions_all(line, wanted) &&
        header_separator(without_label(line).text, wanted, fields, may_be_aligned))
      return true;
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return false;
}

}  // namespace memroof::import::text
