#include "profile/store/rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/error.hpp"

namespace memroof::profile::store {
namespace {

// Running a statement costs more than a row does, so each inserts many.
constexpr std::size_t rows_per_insert = 64;

// FNV-1a, a cell at a time. NULL counts as the lowest integer.
std::uint64_t extend_checksum(std::uint64_t checksum, Cell cell) {
  return (checksum ^ static_cast<std::uint64_t>(cell.value_or(no_time))) * 0x100000001b3;
}

std::string created(const Database& database, std::string table,
                    const std::vector<std::string>& columns) {
  database.execute(fmt::format("CREATE TABLE {} (id INTEGER PRIMARY KEY, \"{}\" INTEGER)", table,
                               fmt::join(columns, "\" INTEGER, \"")));
  return table;
}

}  // namespace

void fail_as_damaged(const support::sqlite::Database& database, std::string_view fault) {
  throw support::UserError(
      database.path(), fmt::format("the profile is damaged ({}). Copy or record it again.", fault));
}

Id checked_id(const support::sqlite::Database& database, Cell value, std::size_t count,
              std::string_view what) {
  if (!value || static_cast<std::uint64_t>(*value) >= count) {
    fail_as_damaged(database, fmt::format("it refers to a {} that is not there", what));
  }
  return static_cast<Id>(*value);
}

void fail_as_changed(const Database& database, std::string_view table) {
  fail_as_damaged(database, fmt::format("{} has changed since it was written", table));
}

void add_to_contents(const Database& database, std::string_view table, std::int64_t rows,
                     Cell checksum) {
  database.prepare("INSERT INTO contents VALUES (?, ?, ?)").run(table, rows, checksum);
}

IntegerRowWriter::IntegerRowWriter(Database database, std::string table,
                                   const std::vector<std::string>& columns)
    : database_(std::move(database)),
      table_(created(database_, std::move(table), columns)),
      columns_(columns.size()),
      insert_batch_(prepare_insert(rows_per_insert)) {}

support::sqlite::Statement IntegerRowWriter::prepare_insert(std::size_t rows) const {
  const auto row = fmt::format("({})", fmt::join(std::vector(columns_ + 1, '?'), ","));
  return database_.prepare(
      fmt::format("INSERT INTO {} VALUES {}", table_, fmt::join(std::vector(rows, row), ",")));
}

void IntegerRowWriter::add(std::span<const Cell> row) {
  // Only the first id is given: SQLite appends faster when it numbers the rows itself.
  waiting_.push_back(rows_++ == 0 ? Cell(0) : std::nullopt);
  waiting_.insert(waiting_.end(), row.begin(), row.end());
  for (const Cell cell : row) checksum_ = extend_checksum(checksum_, cell);
  if (waiting_.size() == rows_per_insert * (columns_ + 1)) flush(insert_batch_);
}

void IntegerRowWriter::flush(support::sqlite::Statement& insert) {
  int parameter = 0;
  for (const Cell cell : waiting_) insert.bind(++parameter, cell);
  insert.step();
  waiting_.clear();
}

void IntegerRowWriter::finish() {
  if (!waiting_.empty()) {
    auto insert = prepare_insert(waiting_.size() / (columns_ + 1));
    flush(insert);
  }
  add_to_contents(database_, table_, rows_, static_cast<std::int64_t>(checksum_));
}

IntegerRowReader::IntegerRowReader(Database database, Stored table)
    : database_(std::move(database)),
      table_(std::move(table)),
      query_(database_.prepare(fmt::format("SELECT * FROM {} ORDER BY id", table_.name))),
      row_(columns().size()) {
  if (!table_.rows || !table_.checksum || row_.empty()) fail_as_changed(database_, table_.name);
}

std::vector<std::string> IntegerRowReader::columns() const {
  std::vector<std::string> names = query_.column_names();
  names.erase(names.begin());
  for (std::string& name : names) {
    const auto renamed = table_.column_names.find(name);
    if (renamed != table_.column_names.end()) name = renamed->second;
  }
  return names;
}

std::size_t IntegerRowReader::expected_rows() const {
  constexpr std::int64_t smallest_row_bytes = 8;
  const std::int64_t file_bytes =
      database_.query_integer("PRAGMA page_count") * database_.query_integer("PRAGMA page_size");
  return static_cast<std::size_t>(
      std::clamp<std::int64_t>(*table_.rows, 0, file_bytes / smallest_row_bytes));
}

bool IntegerRowReader::next() {
  const bool found = query_.step();
  const bool is_whole =
      rows_ == table_.rows && static_cast<std::int64_t>(checksum_) == table_.checksum;
  if (found ? rows_++ >= table_.rows : !is_whole) fail_as_changed(database_, table_.name);
  if (!found) return false;
  int column = 0;
  for (Cell& cell : row_) {
    cell = query_.optional_integer(++column);
    checksum_ = extend_checksum(checksum_, cell);
  }
  return true;
}

}  // namespace memroof::profile::store
