#pragma once

// The ways in which people, Windows and spreadsheets save a file again.

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "import/text/records.hpp"
#include "support/text.hpp"

namespace memroof::import::untidy {

using Row = std::vector<std::string>;
using Rows = std::vector<Row>;

struct Change {
  const char* name;
  std::function<std::string(const std::string&)> apply;
  // One of these must be in the message, if the result is not the clean file's.
  std::vector<std::string> causes;
  bool must_be_named = false;
};

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline std::string upper_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text;
}

inline Rows rows_in(const std::string& table) {
  Rows rows;
  text::Fields fields;
  for (const auto line : support::split(table, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    fields.split(line, ',');
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < fields.size(); ++i) row.emplace_back(fields[i]);
  }
  return rows;
}

inline std::string saved(const Rows& rows, char separator = ',') {
  std::string table;
  for (Row row : rows) {
    for (std::string& field : row) {
      if (field.find_first_of({separator, '"'}) == std::string::npos) continue;
      field = '"' + replaced(field, "\"", "\"\"") + '"';
    }
    table += fmt::format("{}\n", fmt::join(row, std::string(1, separator)));
  }
  return table;
}

inline bool is_plain_number(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789.") == std::string_view::npos &&
         std::ranges::count(word, '.') <= 1;
}

inline std::string respelled(std::string number, char mark, std::string_view between_groups) {
  if (!is_plain_number(number)) return number;
  std::size_t at = std::min(number.find('.'), number.size());
  if (at < number.size()) number[at] = mark;
  while (at > 3) number.insert(at -= 3, between_groups);
  return number;
}

inline auto each_cell(char separator, const std::function<std::string(std::string)>& change) {
  return [=](const std::string& table) {
    Rows rows = rows_in(table);
    for (Row& row : rows) std::ranges::transform(row, row.begin(), change);
    return saved(rows, separator);
  };
}

inline auto numbers_as(char separator, char mark, std::string_view between_groups) {
  return each_cell(separator,
                   [=](const auto& cell) { return respelled(cell, mark, between_groups); });
}

inline auto edited(const std::function<void(Rows&)>& edit) {
  return [=](const std::string& table) {
    Rows rows = rows_in(table);
    edit(rows);
    return saved(rows);
  };
}

// For files that are no tables: changes each word between blanks and punctuation.
inline auto each_word(const std::function<std::string(std::string)>& change) {
  return [=](const std::string& text) {
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
      const std::size_t end = std::min(text.find_first_of(" \t\n=,[]}", at), text.size());
      result += change(text.substr(at, end - at)) + text.substr(end, 1);
      at = end + 1;
    }
    return result;
  };
}

inline auto numeric_words_as(char mark, std::string_view between_groups) {
  return each_word([=](const std::string& word) { return respelled(word, mark, between_groups); });
}

inline std::vector<Change> changes_to_any_text() {
  const auto in_utf16 = [](const std::string& text) {
    std::string wide = "\xff\xfe";
    for (const char c : text) wide += {c, '\0'};
    return wide;
  };
  return {
      {"byte-order mark", [](auto& text) { return "\xef\xbb\xbf" + text; }},
      {"CRLF", [](auto& text) { return replaced(text, "\n", "\r\n"); }},
      {"blank rows", [](auto& text) { return "\n\n" + replaced(text, "\n", "\n\n"); }},
      {"trailing blanks", [](auto& text) { return replaced(text, "\n", "  \n"); }},
      {"no last line ending",
       [](auto& text) { return text.substr(0, text.size() - 1); },
       {"no line ending"}},
      {"UTF-16", in_utf16},
  };
}

inline std::vector<Change> changes_to_tables() {
  const auto add_to_rows = [](std::size_t from, const Row& more) {
    return edited([=](Rows& rows) {
      for (std::size_t i = from; i < rows.size(); ++i)
        rows[i].insert(rows[i].end(), more.begin(), more.end());
    });
  };
  const auto retitled = [](const std::function<std::string(std::string)>& change) {
    return edited([=](Rows& rows) { std::ranges::transform(rows[0], rows[0].begin(), change); });
  };
  const std::vector<std::string> ambiguous{"may be a fraction", "for digit grouping"};
  return {
      {"CR", [](auto& text) { return replaced(text, "\n", "\r"); }},
      {"title lines", [](auto& text) { return "Run 7, \"after\" the fix\n,,\n" + text; }},
      {"sep= line",
       [](auto& text) { return "sep=;\n" + saved(rows_in(text), ';'); },
       {"may be a fraction"}},
      {"tabs", numbers_as('\t', '.', ""), {"may be a fraction"}},
      {"semicolons and decimal commas", numbers_as(';', ',', ""), {"may be a fraction"}},
      {"quoted decimal commas", numbers_as(',', ',', ""), {"may be a fraction"}},
      {"grouping by commas", numbers_as(',', '.', ","), {"may be a fraction"}},
      {"grouping by points", numbers_as(';', ',', "."), ambiguous},
      {"grouping by no-break spaces", numbers_as(';', ',', "\u202f"), {"may be a fraction"}},
      {"no-break spaces in and around the last row's cells", edited([](Rows& rows) {
         for (std::string& cell : rows.back()) cell = replaced(cell, " ", "\u00a0") + "\u00a0";
       })},
      {"a zero-width space before the last row's cells", edited([](Rows& rows) {
         for (std::string& cell : rows.back()) cell.insert(0, "\u200b");
       })},
      {"header in upper case", retitled(upper_case)},
      {"header in lower case",
       retitled([](const std::string& name) { return support::lower_case(name); })},
      {"header padded", retitled([](const std::string& name) { return " " + name + "\u00a0"; })},
      {"columns reversed", edited([](Rows& rows) {
         for (Row& row : rows) std::ranges::reverse(row);
       })},
      {"rows of separators", edited([](Rows& rows) {
         const Row empty(rows[0].size());
         rows.insert(rows.begin() + 1, empty);
         rows.push_back(empty);
       })},
      {"trailing separators", add_to_rows(0, {"", ""})},
      {"trailing separators below the header", add_to_rows(1, {""})},
      {"header repeated", edited([](Rows& rows) { rows.insert(rows.begin(), Row(rows[0])); })},
      {"a second table with other columns",
       edited([](Rows& rows) {
         const Row header = rows[0];
         for (Row& row : rows) std::ranges::reverse(row);
         rows.insert(rows.begin(), header);
       }),
       {"a second header"},
       true},
      {"a column named twice",
       edited([](Rows& rows) {
         for (Row& row : rows) {
           const Row twin = row;
           row.insert(row.end(), twin.begin(), twin.end());
         }
       }),
       {" twice"},
       true},
      {"a field too many",
       edited([](Rows& rows) { rows.back().insert(rows.back().begin() + 1, "7"); }),
       {"the row has", "runs on"},
       true},
      {"a field too few",
       edited([](Rows& rows) { rows.back().erase(rows.back().begin() + 1); }),
       {"the row has", "Mend or delete the row"},
       true},
      {"each row in one cell",
       [](auto& text) {
         Rows cells;
         for (const Row& row : rows_in(text))
           cells.push_back(
               {fmt::format("{},\"{}\"", row[0], fmt::join(row.begin() + 1, row.end(), "\",\""))});
         return saved(cells, ';');
       },
       {"a single cell"},
       true},
      {"times of 15 digits",
       each_cell(',',
                 [](std::string cell) {
                   if (is_plain_number(cell) && cell.size() > 15 && cell.find('.') == cell.npos)
                     std::fill(cell.begin() + 15, cell.end(), '0');
                   return cell;
                 }),
       {"as by a spreadsheet"}},
      {"times of 6 digits",
       each_cell(',',
                 [](const std::string& cell) {
                   const bool is_time = is_plain_number(cell) && std::stod(cell) >= 1e11;
                   return is_time ? fmt::format("{:.5E}", std::stod(cell)) : cell;
                 }),
       {"spreadsheet"}},
  };
}

// Logs and traces, which programs write a line at a time.
inline std::vector<Change> changes_to_lines() {
  return {
      {"CR", [](auto& text) { return replaced(text, "\n", "\r"); }},
      {"title line", [](auto& text) { return "Run 7 after the fix\n" + text; }, {"text above"}},
      {"a no-break space in a heading",
       [](auto& text) { return replaced(text, "of Channel 1", "of\u00a0Channel 1"); },
       {"missing or changed"}},
      {"decimal commas", numeric_words_as(',', "")},
      {"grouping by commas", numeric_words_as('.', ","), {"may be a fraction"}},
  };
}

inline std::vector<Change> changes_to_json() {
  return {
      {"a time with an exponent",
       [](auto& text) {
         return replaced(text, "1679055451004130.001", "1.679055451004130001e15");
       }},
      {"on one line", [](auto& text) { return replaced(text, "\n", ""); }},
      {"title line", [](auto& text) { return "Run 7\n" + text; }, {"text above", "line 1"}, true},
      {"cut off",
       [](auto& text) { return text.substr(0, text.rfind('}')); },
       {"cut off", "unexpected end"},
       true},
      {"a name that is not UTF-8",
       [](std::string text) { return text.insert(text.rfind('"'), "\xe9"); },
       {", column "},
       true},
  };
}

inline std::vector<Change> changes_to_toml() {
  const auto keys_in_upper_case = [](const std::string& text) {
    std::string result;
    for (const auto line : support::split(text, '\n')) {
      const std::size_t end = std::min(line.find('='), line.size());
      result += upper_case(std::string(line.substr(0, end))).append(line.substr(end)) + "\n";
    }
    return result;
  };
  // TOML forbids the last three, and the parser's own words give the line.
  return {
      {"keys in upper case", keys_in_upper_case, {"unknown key"}},
      {"title line", [](auto& text) { return "Run 7\n" + text; }, {".toml:1:"}, true},
      {"decimal commas", numeric_words_as(',', ""), {".toml:"}},
      {"grouping by commas", numeric_words_as('.', ","), {".toml:"}},
  };
}

}  // namespace memroof::import::untidy
