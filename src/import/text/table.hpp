#pragma once

// The one reader of CSV and its relatives.
//
//   Table table(file.path, {.required = {"start_ns", "name"}});
//   const Column start = table.column("start_ns");
//   while (table.next_row()) use(table.integer(start));
//
// It takes a byte-order mark, any line ending, commas, semicolons or tabs, blank rows, a repeated
// header, text above the header and among the rows, and a rank or time before each line. Column
// names match in any letter case, with '_', '-' and ' ' alike. Every fault is a UserError that
// names the file and the line.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/format.hpp"
#include "import/text/numbers.hpp"
#include "support/error.hpp"

namespace memroof::import::text {

using Column = std::size_t;

inline constexpr std::size_t most_columns = 32'768;
inline constexpr std::string_view rounding_remedy =
    "Use the original file, or have the spreadsheet take the time columns as text.";

// For Format::recognises: whether a line near the file's start holds all these column names.
bool has_columns(const InputFile& file, std::initializer_list<std::string_view> names,
                 bool may_be_aligned = false);

// The labels of the ranks whose lines hold such a table, as in a job's log. Empty if it has none.
std::vector<std::string> ranks_with_table(const std::filesystem::path& path,
                                          std::span<const std::string_view> names);

struct TableOptions {
  // The header is the first line that holds all of these.
  std::vector<std::string_view> required;
  // Sees each line before it is split, and returns true to pass over it.
  std::function<bool(std::string_view line)> is_remark;
  // For writers that leave off empty fields: a row may end after this column.
  std::string_view rows_may_end_after;
  // For writers that never print three decimals: 1,234 and 1.234 are then both whole numbers,
  // unless they stand unquoted between commas.
  bool three_digits_are_grouped = false;
  // For writers that can also line the columns up under a row of dashes. The first must hold
  // numbers.
  bool may_be_aligned = false;
  // Reads only this rank's lines. Without it, tables of several ranks are refused.
  std::optional<std::string> rank;
};

// What opening a table throws when no line has the required columns.
class NoHeader : public support::UserError {
 public:
  using UserError::UserError;
};

class Records;

class Table {
 public:
  Table(std::filesystem::path path, TableOptions options);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table();

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  // The column of that name, or of the first of those names that is there. Throws if two have it.
  [[nodiscard]] std::optional<Column> find(std::string_view name) const;
  [[nodiscard]] std::optional<Column> find_any(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] Column column(std::string_view name) const;  // throws if there is none

  // Throws on a row with the wrong number of fields, and on a file that is cut off.
  bool next_row();

  // The current row's fields, which are parsed only when asked for. Text is trimmed, and lasts
  // until the next row. Numbers are empty if the field is absent (see is_absent) and throw if it is
  // anything else. A column that is not there reads as absent.
  [[nodiscard]] std::string_view text(std::optional<Column> column) const;
  std::optional<double> number(std::optional<Column> column);
  std::optional<std::int64_t> integer(std::optional<Column> column);
  std::int64_t required_integer(Column column);
  // For a field that holds more than the number: `part` is some of text(column).
  std::optional<double> number_within(Column column, std::string_view part);

  // Throws if the field is what a spreadsheet leaves of a timestamp: 1.79822E+18.
  void refuse_lost_digits(Column column) const;

  // How often the header has come again above this row, as it does in outputs that were appended.
  [[nodiscard]] std::size_t repeated_headers() const { return repeated_headers_; }

  // Whether the current row is the last and has no line ending, so that it may be cut short.
  [[nodiscard]] bool row_is_unterminated() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::size_t line() const;
  [[noreturn]] void fail(std::string_view message) const;  // at the current line

 private:
  struct RowLength {
    std::size_t line = 0;
    std::size_t fields = 0;  // with the empty ones at its end
  };

  bool next_own_line();
  void read_header();
  void read_ruler();
  // Each returns false for a line of other text.
  bool split_aligned_row();
  bool split_separated_row();
  void take_columns();
  [[nodiscard]] bool row_repeats_header() const;
  [[nodiscard]] bool row_is_another_header() const;
  void check_row_length() const;
  void check_trailing_separators() const;
  DecimalMark mark_of(Column column, std::string_view field, bool whole);
  [[nodiscard]] DecimalMark mark_of_ambiguous(Column column, std::string_view field,
                                              bool whole) const;
  [[nodiscard]] std::optional<DecimalMark> mark_shown_anywhere(Column column) const;
  [[noreturn]] void fail_on(Column column, std::string_view problem) const;

  std::filesystem::path path_;
  TableOptions options_;
  std::unique_ptr<Records> records_;
  std::optional<std::string> rank_;  // set if the lines have labels
  std::vector<std::size_t>
      column_starts_;                // of an aligned table; empty below another table's ruler
  bool rows_start_plainly_ = false;  // with a quote or a number
  std::vector<std::string> columns_;
  RowLength header_, first_row_;
  std::size_t fewest_fields_ = 0;
  std::size_t repeated_headers_ = 0;
  std::optional<DecimalMark> mark_;  // once a number has shown it
};

// Whether a row of this name is a sum that the user added below the table.
bool names_a_total(std::string_view name);

// Set if the current row may be cut short.
std::optional<profile::Note> unterminated_note(const Table& table);
// For formats whose writers end every row: warns if the current row may be cut short.
void note_if_unterminated(const Table& table, profile::Profile& profile);

}  // namespace memroof::import::text
