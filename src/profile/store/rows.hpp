#pragma once

// Stored tables of integers, which may hold millions of rows and carry a checksum, and the list of
// all that a file holds.

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"
#include "support/sqlite.hpp"

namespace memroof::profile::store {

using Cell = std::optional<std::int64_t>;
using support::sqlite::Database;

// An entry of a file's table of contents.
struct Stored {
  std::string name;  // in SQLite
  Cell rows;
  Cell checksum;
  std::map<std::string, std::string> column_names;  // today's, by those of an earlier format
};
using Contents = std::map<std::string, Stored, std::less<>>;

void add_to_contents(const Database& database, std::string_view table, std::int64_t rows,
                     Cell checksum);

[[noreturn]] void fail_as_damaged(const support::sqlite::Database& database,
                                  std::string_view fault);

[[noreturn]] void fail_as_changed(const Database& database, std::string_view table);

// Returns `value` if it is below `count`, which is a table's size or an enumeration's.
Id checked_id(const support::sqlite::Database& database, Cell value, std::size_t count,
              std::string_view what);

// Sums and differences of times wrap, so that every value survives and none is undefined.
constexpr std::int64_t wrapping_sum(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}
constexpr std::int64_t wrapping_difference(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

class IntegerRowWriter {
 public:
  // Makes the table, with `id` and these columns.
  IntegerRowWriter(Database database, std::string table, const std::vector<std::string>& columns);

  [[nodiscard]] std::int64_t next_id() const { return rows_; }
  void add(std::span<const Cell> row);
  void finish();

 private:
  [[nodiscard]] support::sqlite::Statement prepare_insert(std::size_t rows) const;
  void flush(support::sqlite::Statement& insert);

  support::sqlite::Database database_;
  std::string table_;
  std::size_t columns_;
  support::sqlite::Statement insert_batch_;
  std::vector<Cell> waiting_;
  std::int64_t rows_ = 0;
  std::uint64_t checksum_ = 0;
};

class IntegerRowReader {
 public:
  IntegerRowReader(Database database, Stored table);

  // Those after `id`.
  [[nodiscard]] std::vector<std::string> columns() const;
  // As the file states it, but never more than the file has room for.
  [[nodiscard]] std::size_t expected_rows() const;
  // At the end, throws unless the rows were those that were written.
  bool next();
  [[nodiscard]] Cell operator[](std::size_t column) const { return row_[column]; }

 private:
  support::sqlite::Database database_;
  Stored table_;
  support::sqlite::Statement query_;
  std::vector<Cell> row_;
  std::int64_t rows_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace memroof::profile::store
