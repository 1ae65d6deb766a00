#include "support/sqlite.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "support/error.hpp"

namespace memroof::support::sqlite {

struct Connection {
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle{nullptr, sqlite3_close};
  std::filesystem::path shown_as;
  bool writing = false;
  // What one run of a statement may take. In a file from anyone, a view can stand for a table.
  Effort most{INT64_MAX, INT64_MAX};
  Effort spent;  // by the statement that is running
  bool met_recursion = false;

  [[noreturn]] void fail_as_endless() const {
    throw UserError(shown_as,
                    "a view in the database does not end, or takes far more work than the file's "
                    "size allows. Use the profiler's own file.");
  }

  void check(int status) const {
    if (status == SQLITE_OK) return;
    if (status == SQLITE_INTERRUPT || met_recursion) fail_as_endless();
    const char* cause = sqlite3_errmsg(handle.get());
    if (writing) {
      throw UserError(shown_as, fmt::format("cannot be written ({}). Free some space, or choose "
                                            "another place.",
                                            cause));
    }
    throw UserError(shown_as, fmt::format("the database is cut off, damaged or not laid out as "
                                          "expected ({}). Copy or record it again.",
                                          cause));
  }
};

namespace {

std::string file_uri(const std::filesystem::path& path) {
  std::string uri = "file://";
  for (const unsigned char c : std::filesystem::absolute(path).string()) {
    uri += std::isalnum(c) != 0 || c == '/' ? std::string(1, static_cast<char>(c))
                                            : fmt::format("%{:02X}", c);
  }
  return uri;
}

std::shared_ptr<Connection> connect(const std::filesystem::path& path,
                                    const std::filesystem::path& shown_as, bool writing) {
  auto connection = std::make_shared<Connection>();
  connection->shown_as = shown_as.empty() ? path : shown_as;
  connection->writing = writing;
  // "immutable" stops SQLite from making lock and index files beside an input.
  const std::string uri = file_uri(path) + (writing ? "?mode=rwc" : "?mode=ro&immutable=1");
  const int flags =
      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(uri.c_str(), &handle, flags, nullptr);
  connection->handle.reset(handle);
  connection->check(status);
  return connection;
}

int authorize_untrusted(void* connection, int action, const char* /*first*/, const char* /*second*/,
                        const char* /*database*/, const char* /*view*/) {
  if (action == SQLITE_RECURSIVE) static_cast<Connection*>(connection)->met_recursion = true;
  return action == SQLITE_RECURSIVE || action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

constexpr int instructions_per_check = 1000;

int count_instructions(void* context) {
  auto& connection = *static_cast<Connection*>(context);
  connection.spent.instructions += instructions_per_check;
  return static_cast<int>(connection.spent.instructions > connection.most.instructions);
}

// A stored row takes several bytes, and joining it to others some dozens of instructions.
void distrust(Connection& connection, std::uintmax_t file_bytes) {
  const auto bytes = static_cast<std::int64_t>(file_bytes);
  connection.most = {.instructions = 10'000'000 + 50 * bytes, .rows = 10'000 + bytes};
  sqlite3* handle = connection.handle.get();
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  std::array<const char*, 2> kept_modules{"json_each", nullptr};  // a profile's views use it
  sqlite3_drop_modules(handle, kept_modules.data());
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH,
                static_cast<int>(std::clamp<std::int64_t>(bytes, 1 << 16, 1 << 26)));
  sqlite3_set_authorizer(handle, authorize_untrusted, &connection);
  sqlite3_progress_handler(handle, instructions_per_check, count_instructions, &connection);
}

}  // namespace

Statement::Statement(std::shared_ptr<Connection> connection, std::string_view sql)
    : connection_(std::move(connection)), handle_(nullptr, sqlite3_finalize) {
  connection_->spent = {};
  connection_->met_recursion = false;
  sqlite3_stmt* handle = nullptr;
  connection_->check(sqlite3_prepare_v2(connection_->handle.get(), sql.data(),
                                        static_cast<int>(sql.size()), &handle, nullptr));
  handle_.reset(handle);
}

void Statement::bind(int parameter, std::nullopt_t /*null*/) {
  connection_->check(sqlite3_bind_null(handle_.get(), parameter));
}

void Statement::bind(int parameter, std::int64_t value) {
  connection_->check(sqlite3_bind_int64(handle_.get(), parameter, value));
}

void Statement::bind(int parameter, double value) {
  connection_->check(sqlite3_bind_double(handle_.get(), parameter, value));
}

void Statement::bind(int parameter, std::string_view value) {
  const char* text = value.empty() ? "" : value.data();  // a null pointer would bind NULL
  connection_->check(sqlite3_bind_text64(handle_.get(), parameter, text, value.size(),
                                         SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(int parameter, Blob value) {
  connection_->check(
      sqlite3_bind_blob64(handle_.get(), parameter, value.data(), value.size(), SQLITE_TRANSIENT));
}

bool Statement::step() {
  connection_->spent = spent_;
  const bool has_row = sqlite3_step(handle_.get()) == SQLITE_ROW;
  spent_ = has_row ? connection_->spent : Effort();
  if (has_row && ++spent_.rows > connection_->most.rows) connection_->fail_as_endless();
  if (has_row) return true;
  connection_->check(sqlite3_reset(handle_.get()));  // which repeats the step's error, if any
  return false;
}

bool Statement::is_null(int column) const {
  return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL;
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(handle_.get(), column);
}

std::optional<std::int64_t> Statement::optional_integer(int column) const {
  const std::int64_t value = integer(column);
  if (value == 0 && is_null(column)) return std::nullopt;
  return value;
}

std::vector<std::string> Statement::column_names() const {
  std::vector<std::string> names(sqlite3_column_count(handle_.get()));
  for (int column = 0; auto& name : names) name = sqlite3_column_name(handle_.get(), column++);
  return names;
}

double Statement::real(int column) const { return sqlite3_column_double(handle_.get(), column); }

std::string_view Statement::text(int column) const {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(handle_.get(), column));
  if (text == nullptr) return "";
  return {text, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

Blob Statement::blob(int column) const {
  const auto* bytes = static_cast<const std::uint8_t*>(sqlite3_column_blob(handle_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

Database::Database(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}

Database Database::open_untrusted(const std::filesystem::path& path,
                                  const std::filesystem::path& shown_as) {
  Database database(connect(path, shown_as, false));
  distrust(*database.connection_, std::filesystem::file_size(path));
  database.execute("PRAGMA cell_size_check = ON; SELECT count(*) FROM sqlite_schema");
  // SQLite reads the missing end of a last page as zeros, and says nothing.
  if (std::filesystem::file_size(path) % database.query_integer("PRAGMA page_size") != 0) {
    throw UserError(database.path(), "the database is cut off. Copy or record it again.");
  }
  return database;
}

void Database::apply_log(const std::filesystem::path& copy, const std::filesystem::path& shown_as) {
  const Database database(connect(copy, shown_as, true));
  distrust(*database.connection_,
           std::filesystem::file_size(copy) + std::filesystem::file_size(copy.string() + "-wal"));
  database.connection_->writing = false;  // what fails here is the input
  database.execute("PRAGMA cell_size_check = ON; PRAGMA journal_mode = DELETE");
}

Database Database::open_for_writing(const std::filesystem::path& path,
                                    const std::filesystem::path& shown_as) {
  return Database(connect(path, shown_as, true));
}

void Database::execute(const std::string& statements) const {
  connection_->spent = {};
  connection_->check(
      sqlite3_exec(connection_->handle.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

Statement Database::prepare(std::string_view sql) const { return {connection_, sql}; }

std::int64_t Database::query_integer(std::string_view sql) const {
  auto query = prepare(sql);
  return query.step() ? query.integer(0) : 0;
}

bool Database::has_table(std::string_view table) const {
  auto query = prepare(
      "SELECT 1 FROM sqlite_schema WHERE type IN ('table', 'view') AND name = ? COLLATE NOCASE");
  query.bind(1, table);
  return query.step();
}

bool Database::has_column(std::string_view table, std::string_view column) const {
  auto query = prepare("SELECT 1 FROM pragma_table_info(?) WHERE name = ? COLLATE NOCASE");
  query.bind(1, table);
  query.bind(2, column);
  return query.step();
}

const std::filesystem::path& Database::path() const { return connection_->shown_as; }

}  // namespace memroof::support::sqlite
