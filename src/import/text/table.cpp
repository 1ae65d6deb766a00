#include "import/text/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "import/text/header.hpp"
#include "import/text/records.hpp"
#include "import/text/spoilt.hpp"
#include "support/units.hpp"

namespace memroof::import::text {
namespace {

bool has_point_or_comma(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return c == '.' || c == ','; });
}

// The one decimal mark under which `text` is a number, if there is just one.
std::optional<DecimalMark> mark_shown_by(std::string_view text) {
  const bool point = parse_number(text, DecimalMark::point).has_value();
  const bool comma = parse_number(text, DecimalMark::comma).has_value();
  if (point == comma) return std::nullopt;
  return point ? DecimalMark::point : DecimalMark::comma;
}

// The decimal mark under which the separator in 1,234 or 1.234 only groups digits.
DecimalMark mark_that_groups(std::string_view text) {
  return text.find(',') == std::string_view::npos ? DecimalMark::comma : DecimalMark::point;
}

}  // namespace

Table::Table(std::filesystem::path path, TableOptions options)
    : path_(std::move(path)),
      options_(std::move(options)),
      records_(std::make_unique<Records>(path_)) {
  read_header();
}

Table::~Table() = default;

void Table::read_header() {
  Fields& fields = records_->fields;
  while (records_->next_line()) {
    if (options_.is_remark && options_.is_remark(records_->line())) continue;
    const auto separator = header_separator(records_->line(), options_.required, fields);
    if (!separator) continue;
    records_->separator = *separator;
    take_columns();
    return;
  }
  if (const auto why = why_spoilt(InputFile::open(path_).head); !why.empty())
    throw support::UserError(path_, why);
  throw NoHeader(path_,
                 fmt::format("no line names the columns {}. The file is empty, cut off or of "
                             "another kind.",
                             fmt::join(options_.required, ", ")));
}

void Table::take_columns() {
  const Fields& fields = records_->fields;
  header_ = {.line = line(), .fields = fields.size()};
  std::size_t named = fields.size();
  while (named > 0 && fields[named - 1].empty()) --named;
  if (named > most_columns) {
    fail(
        fmt::format("the header has more than the limit of {} columns. Check that the rows have "
                    "line endings, or collect fewer counters at a time.",
                    support::format_count(most_columns)));
  }
  for (std::size_t i = 0; i < named; ++i) columns_.emplace_back(fields[i]);
  fewest_fields_ = named;
  const auto last_needed =
      options_.rows_may_end_after.empty() ? std::nullopt : find(options_.rows_may_end_after);
  const auto precedes_it = [&](std::string_view name) { return find(name) <= last_needed; };
  if (last_needed && std::ranges::all_of(options_.required, precedes_it)) {
    fewest_fields_ = *last_needed + 1;
  }
}

std::optional<Column> Table::find(std::string_view name) const {
  const auto is_it = [&](const std::string& column) { return same_column_name(column, name); };
  const auto found = std::ranges::find_if(columns_, is_it);
  if (found == columns_.end()) return std::nullopt;
  if (std::any_of(found + 1, columns_.end(), is_it)) {
    throw support::UserError(
        path_, header_.line,
        fmt::format("the header names {} twice. Delete or rename one of the columns.", name));
  }
  return static_cast<Column>(found - columns_.begin());
}

std::optional<Column> Table::find_any(std::initializer_list<std::string_view> names) const {
  for (const auto name : names) {
    if (const auto column = find(name)) return column;
  }
  return std::nullopt;
}

Column Table::column(std::string_view name) const {
  if (const auto column = find(name)) return *column;
  throw support::UserError(
      path_,
      fmt::format("the table has no column '{}'. Write it again with all its columns.", name));
}

bool Table::next_row() {
  while (records_->next_line()) {
    if (options_.is_remark && options_.is_remark(records_->line())) continue;
    records_->split_row();
    const Fields& fields = records_->fields;
    if (fields.empty_from(fields[0] == "```" ? 1 : 0)) continue;  // blank, or the end of a paste
    if (row_repeats_header()) {
      ++repeated_headers_;
      header_ = {.line = line(), .fields = fields.size()};
      first_row_ = {};
      continue;
    }
    if (row_is_another_header()) {
      fail("a second header begins here, with other columns. Give each table its own file.");
    }
    if (first_row_.line == 0) first_row_ = {.line = line(), .fields = fields.size()};
    check_row_length();
    return true;
  }
  return false;
}

bool Table::row_repeats_header() const {
  for (Column i = 0; i < columns_.size(); ++i) {
    if (!same_column_name(records_->fields[i], columns_[i])) return false;
  }
  return records_->fields.empty_from(columns_.size());
}

bool Table::row_is_another_header() const {
  const Fields& fields = records_->fields;
  for (std::size_t i = 0; i < fields.size(); ++i) {  // a row of values soon shows a number
    if (const auto field = fields[i]; !field.empty() && field[0] >= '0' && field[0] <= '9')
      return false;
  }
  return !options_.required.empty() && has_fields(fields, options_.required);
}

void Table::check_row_length() const {
  const Fields& fields = records_->fields;
  if (fields.size() >= fewest_fields_ && fields.empty_from(columns_.size())) {
    if (fields.size() != first_row_.fields) check_trailing_separators();
    return;
  }
  const auto counts = fmt::format("{} field{} where the header has {}", fields.size(),
                                  fields.size() == 1 ? "" : "s", columns_.size());
  if (fields.size() < fewest_fields_ && row_is_unterminated()) {
    fail(fmt::format("the file is cut off: its last row has {}. Copy it again, or delete that row.",
                     counts));
  }
  fail(fmt::format(
      "the row has {}. Mend or delete it; a value that holds the separator needs quotes.", counts));
}

// Rows may end in spare separators. But where only some do, a field too many or too few would be
// hidden by them: "1,234," under "bytes,remark".
void Table::check_trailing_separators() const {
  const Fields& fields = records_->fields;
  if (fewest_fields_ < columns_.size()) return;
  const bool within_header = std::max(fields.size(), first_row_.fields) <= header_.fields;
  if (within_header && !fields[columns_.size() - 1].empty()) return;
  fail(
      fmt::format("the row has {} fields where line {} has {}, so the values of one may be "
                  "shifted. Mend it; a value that holds the separator needs quotes.",
                  fields.size(), first_row_.line, first_row_.fields));
}

std::string_view Table::text(std::optional<Column> column) const {
  return column ? records_->fields[*column] : std::string_view();
}

std::optional<double> Table::number(std::optional<Column> column) {
  return column ? number_within(*column, text(column)) : std::nullopt;
}

std::optional<double> Table::number_within(Column column, std::string_view part) {
  if (part.empty()) return std::nullopt;
  const auto value = parse_number(part, mark_of(column, part, false));
  if (!value && !is_absent(part)) fail_on(column, "is not a number");
  return value;
}

std::optional<std::int64_t> Table::integer(std::optional<Column> column) {
  const auto field = text(column);
  if (field.empty()) return std::nullopt;
  const auto value = parse_integer(field, mark_of(*column, field, true));
  if (!value && !is_absent(field)) fail_on(*column, "is not a whole number that fits 64 bits");
  // Where other numbers have made the mark in 1.234 a decimal one, it may yet be meant as 1234.
  if (mark_ && value && *value < 1000 && has_point_or_comma(field) && is_ambiguous(field)) {
    if (parse_number(field, *mark_) != *value) fail_on(*column, "is not a whole number");
  }
  return value;
}

void Table::refuse_lost_digits(Column column) const {
  if (!has_lost_digits(text(column))) return;
  fail(fmt::format("the time {:.60} has lost its last digits, as in a spreadsheet. {}",
                   text(column), rounding_remedy));
}

std::int64_t Table::required_integer(Column column) {
  if (const auto value = integer(column)) return *value;
  fail_on(column, "is not a number, and one is needed");
}

// The mark to read a field with. The first number that can be read in only one way settles it for
// the whole file.
DecimalMark Table::mark_of(Column column, std::string_view field, bool whole) {
  if (mark_) return *mark_;
  if (!has_point_or_comma(field)) return DecimalMark::point;
  mark_ = mark_shown_by(field);
  if (!mark_ && parse_number(field)) mark_ = mark_of_ambiguous(column, field, whole);
  return mark_.value_or(DecimalMark::point);
}

DecimalMark Table::mark_of_ambiguous(Column column, std::string_view field, bool whole) const {
  // Between commas, and unquoted, 1.234 is how every program writes a fraction.
  const bool quoted = records_->line().find(fmt::format("\"{}\"", field)) != std::string_view::npos;
  const bool as_programs_write = records_->separator == ',' && !quoted;
  if (options_.three_digits_are_grouped && !as_programs_write) return mark_that_groups(field);
  if (const auto mark = mark_shown_anywhere(column)) return *mark;
  if (whole && !field.ends_with("000")) return mark_that_groups(field);
  if (as_programs_write) return DecimalMark::point;
  fail(
      fmt::format("'{}' in column {} may be a fraction or a number in thousands, and nothing else "
                  "in the file shows which. Save the file without digit grouping, with commas "
                  "between fields and decimal points.",
                  field, columns_[column]));
}

// The column's own numbers decide. Other columns may hold text such as the version 5.7, so they
// count only if they all agree.
std::optional<DecimalMark> Table::mark_shown_anywhere(Column column) const {
  Table again(path_,
              {.required = options_.required, .rows_may_end_after = options_.rows_may_end_after});
  Records& records = *again.records_;
  std::set<DecimalMark> shown;
  while (records.next_line()) {
    records.fields.split(records.line(), records.separator);
    for (Column i = 0; i < records.fields.size(); ++i) {
      if (!has_point_or_comma(records.fields[i])) continue;
      const auto mark = mark_shown_by(records.fields[i]);
      if (!mark) continue;
      if (i == column || (records.separator == ',' && mark == DecimalMark::point)) return mark;
      shown.insert(*mark);
    }
  }
  return shown.size() == 1 ? std::optional(*shown.begin()) : std::nullopt;
}

bool Table::row_is_unterminated() const { return records_->line_is_unterminated(); }

std::size_t Table::line() const { return records_->row_line_number(); }

void Table::fail(std::string_view message) const {
  throw support::UserError(path_, line(), message);
}

void Table::fail_on(Column column, std::string_view problem) const {
  const auto field = text(column);
  const auto shown = mark_shown_by(field);
  if (shown && mark_ && shown != mark_) {
    fail(
        fmt::format("'{:.60}' in column {} does not fit the file's other numbers, whose decimal "
                    "mark is '{}'. Write them all in one way.",
                    field, columns_[column], static_cast<char>(*mark_)));
  }
  fail(fmt::format("'{:.60}' in column {} {}. {}", field, columns_[column], problem,
                   row_is_unterminated()
                       ? "The file may be cut off: copy it again, or delete that row."
                       : "Mend or delete the row."));
}

bool names_a_total(std::string_view name) {
  if (name.ends_with(':')) name.remove_suffix(1);
  return same_column_name(name, "total") || same_column_name(name, "totals") ||
         same_column_name(name, "grand total");
}

void note_if_unterminated(const Table& table, profile::Profile& profile) {
  if (!table.row_is_unterminated()) return;
  profile.notes.push_back({"file-unterminated"_id,
                           fmt::format("{} has no line ending after its last row. If the file was "
                                       "cut off, that row may be wrong and later ones are missing.",
                                       table.path().filename().string())});
}

}  // namespace memroof::import::text
