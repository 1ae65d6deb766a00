#include "import/text/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "import/text/header.hpp"
#include "import/text/log_lines.hpp"
#include "import/text/records.hpp"
#include "import/text/spoilt.hpp"
#include "support/spaces.hpp"
#include "support/text.hpp"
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
      records_(std::make_unique<Records>(path_)),
      rank_(options_.rank) {
  read_header();
}

Table::~Table() = default;

bool Table::next_own_line() {
  while (records_->next_line()) {
    if (!rank_) return true;
    const auto [rank, rest] = without_label(records_->line());
    records_->drop_label(rest);
    if (rank == *rank_) return true;
    if (!options_.rank &&
        header_separator(rest, options_.required, records_->fields, options_.may_be_aligned))
      fail("another rank's table begins here. Give each rank's lines their own file.");
  }
  return false;
}

void Table::read_header() {
  Fields& fields = records_->fields;
  while (next_own_line()) {
    const LogLine plain =
        rank_ ? LogLine{*rank_, records_->line()} : without_label(records_->line());
    if (options_.is_remark && options_.is_remark(plain.text)) continue;
    const auto separator =
        header_separator(plain.text, options_.required, fields, options_.may_be_aligned);
    if (!separator) continue;
    if (plain.text.size() < records_->line().size()) rank_ = plain.rank;
    records_->separator = *separator;
    take_columns();
    if (separator == ' ') read_ruler();
    return;
  }
  if (const auto why = why_spoilt(InputFile::open(path_).head); !why.empty())
    throw support::UserError(path_, why);
  throw NoHeader(path_,
                 fmt::format("no line names the columns {}. The file is empty, cut off or of "
                             "another kind.",
                             fmt::join(options_.required, ", ")));
}

void Table::read_ruler() {
  while (next_own_line() && support::trimmed(records_->line()).empty()) {
  }
  std::string storage;
  column_starts_ = columns_of_ruler(support::with_plain_spaces(records_->line(), storage));
  if (column_starts_.size() == columns_.size()) return;
  fail("the header needs a run of dashes under each column. Use the tool's own output.");
}

bool Table::split_aligned_row() {
  std::string storage;
  const std::string_view text = support::with_plain_spaces(records_->line(), storage);
  if (header_separator(text, options_.required, records_->fields, true)) {
    if (row_repeats_header()) read_ruler();
    return true;
  }
  if (!columns_of_ruler(text).empty()) column_starts_.clear();
  const std::string_view words = support::trimmed(text);
  const auto blanks = std::ranges::count_if(words, [](char c) { return c == ' ' || c == '\t'; });
  const bool starts_as_a_row =
      parse_number_with_either_mark(words.substr(0, words.find_first_of(" \t"))).has_value();
  if (column_starts_.empty() || !starts_as_a_row || blanks < std::ssize(columns_) / 2) return false;
  const auto cells = cells_at(text, column_starts_);
  if (!cells || cells->back().empty())
    fail("the row is cut off, or does not line up with the header. Use the tool's own output.");
  records_->fields.assign(*cells);
  return true;
}

// A job's log goes on after the table, and its other streams may write between the rows.
bool Table::split_separated_row() {
  const std::string_view text = records_->line();
  const auto starts_plainly = [&] {
    return text.starts_with('"') || text.starts_with(records_->separator) ||
           parse_number_with_either_mark(
               support::trimmed(text.substr(0, text.find(records_->separator))));
  };
  if (first_row_.line == 0) {
    rows_start_plainly_ = starts_plainly();
  } else if (rows_start_plainly_ && !starts_plainly() &&
             2 * (std::ranges::count(text, records_->separator) + 1) <= std::ssize(columns_)) {
    return false;
  }
  records_->split_row();
  return true;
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
  while (next_own_line()) {
    if (options_.is_remark && options_.is_remark(records_->line())) continue;
    if (!(records_->separator == ' ' ? split_aligned_row() : split_separated_row())) continue;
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
  TableOptions options = options_;
  options.is_remark = nullptr;
  Table again(path_, std::move(options));
  Records& records = *again.records_;
  std::set<DecimalMark> shown;
  while (again.next_own_line()) {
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

std::vector<std::string> ranks_with_table(const std::filesystem::path& path,
                                          std::span<const std::string_view> names) {
  constexpr std::size_t most_ranks = 1024;  // each costs a pass over the file
  std::vector<std::string> ranks;
  for (Records records(path); records.next_line();) {
    const auto [rank, text] = without_label(records.line());
    if (!header_separator(text, names, records.fields)) continue;
    if (rank.empty() && ranks.empty()) break;
    if (std::ranges::count(ranks, rank) == 0) ranks.emplace_back(rank);
    if (ranks.size() > most_ranks) {
      throw support::UserError(
          path,
          fmt::format(
              "it holds the tables of more than the limit of {} ranks. Give each its own file.",
              most_ranks));
    }
  }
  return ranks;
}

bool names_a_total(std::string_view name) {
  if (name.ends_with(':')) name.remove_suffix(1);
  return same_column_name(name, "total") || same_column_name(name, "totals") ||
         same_column_name(name, "grand total");
}

std::optional<profile::Note> unterminated_note(const Table& table) {
  if (!table.row_is_unterminated()) return std::nullopt;
  return profile::Note{"file-unterminated"_id,
                       fmt::format("{} has no line ending after its last row. If the file was "
                                   "cut off, that row may be wrong and later ones are missing.",
                                   table.path().filename().string())};
}

void note_if_unterminated(const Table& table, profile::Profile& profile) {
  if (const auto note = unterminated_note(table)) profile.notes.push_back(*note);
}

}  // namespace memroof::import::text
