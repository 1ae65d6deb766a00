#pragma once

// A thin owner of SQLite handles. Every failure is a UserError that names the file.

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;       // NOLINT(readability-identifier-naming): SQLite's own name
struct sqlite3_stmt;  // NOLINT(readability-identifier-naming): SQLite's own name

namespace memroof::support::sqlite {

using Blob = std::span<const std::uint8_t>;

struct Connection;

struct Effort {
  std::int64_t instructions = 0;  // of SQLite's virtual machine
  std::int64_t rows = 0;
};

class Statement {
 public:
  // Parameters count from 1, and columns from 0, as in SQLite. Text and blobs are copied.
  void bind(int parameter, std::nullopt_t);
  void bind(int parameter, std::int64_t value);
  void bind(int parameter, double value);
  void bind(int parameter, std::string_view value);
  void bind(int parameter, Blob value);
  void bind(int parameter, std::integral auto value) {
    bind(parameter, static_cast<std::int64_t>(value));
  }
  template <typename Value>
  void bind(int parameter, const std::optional<Value>& value) {
    value ? bind(parameter, *value) : bind(parameter, std::nullopt);
  }

  // Moves to the next row. After the last it returns false, and the statement can run again.
  bool step();

  // Binds the values in order, and runs a statement that returns no rows.
  template <typename... Values>
  void run(const Values&... values) {
    [[maybe_unused]] int parameter = 0;
    (bind(++parameter, values), ...);
    step();
  }

  [[nodiscard]] std::vector<std::string> column_names() const;

  // NULL reads as 0 or as empty. Text and blobs last until the next step.
  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::optional<std::int64_t> optional_integer(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::string_view text(int column) const;
  [[nodiscard]] Blob blob(int column) const;

 private:
  friend class Database;
  Statement(std::shared_ptr<Connection> connection, std::string_view sql);

  std::shared_ptr<Connection> connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
  Effort spent_;  // in this run
};

// For use by one thread at a time. The file closes with the last copy and the last statement.
class Database {
 public:
  // Opens a file that anyone may have made: nothing is written to it or beside it, and its views
  // can neither recurse, nor reach other files, nor take work out of proportion to its size.
  // Messages name `shown_as`, if given.
  static Database open_untrusted(const std::filesystem::path& path,
                                 const std::filesystem::path& shown_as = {});
  // Moves the write-ahead log beside our own copy of such a file into it, with the same distrust.
  static void apply_log(const std::filesystem::path& copy, const std::filesystem::path& shown_as);
  static Database open_for_writing(const std::filesystem::path& path,
                                   const std::filesystem::path& shown_as = {});

  void execute(const std::string& statements) const;
  [[nodiscard]] Statement prepare(std::string_view sql) const;
  [[nodiscard]] std::int64_t query_integer(std::string_view sql) const;  // 0 if there is no row

  // Views count as tables, and letter case is ignored.
  [[nodiscard]] bool has_table(std::string_view table) const;
  [[nodiscard]] bool has_column(std::string_view table, std::string_view column) const;

  [[nodiscard]] const std::filesystem::path& path() const;  // as messages show it

 private:
  explicit Database(std::shared_ptr<Connection> connection);

  std::shared_ptr<Connection> connection_;
};

}  // namespace memroof::support::sqlite
