#include "profile/store.hpp"

#include <fmt/ranges.h>

#include "profile/store/counters.hpp"
#include "profile/store/format_1.hpp"
#include "profile/store/large_table.hpp"
#include "profile/store/sample_blocks.hpp"
#include "profile/store/small_table.hpp"
#include "support/error.hpp"

namespace memroof::profile {
namespace {

using store::Database;

constexpr const char* kernel_times_view = R"(
CREATE VIEW kernel_times AS
  SELECT name, kernel, device, count(*) AS calls, sum(duration_ns) AS time_ns
  FROM launches WHERE NOT replayed GROUP BY kernel, device;
)";

// The entries of the tables that this version declares. What a later one added is said to be lost.
store::Contents read_contents(const Database& database, std::vector<std::string>& others) {
  store::Contents stated;
  for (auto row = database.prepare("SELECT name, row_count, checksum FROM contents"); row.step();) {
    const std::string name(row.text(0));
    stated[name] = {name, row.integer(1), row.optional_integer(2)};
  }
  store::Contents known;
  const Profile blank;
  for_each_table(blank, [&](const auto& rows) {
    constexpr Table table = table_of<RowOf<decltype(rows)>>;
    for (const char* ending : table.large ? std::vector{"_groups", "_rows"} : std::vector{""}) {
      const std::string name = std::string(table.name) + ending;
      // A file lacks the tables that were added after it was written, and no others.
      if (!stated.contains(name) && (table.core || (table.large && database.has_table(name)))) {
        store::fail_as_changed(database, "contents");
      }
      known.insert(stated.extract(name));
    }
  });
  for (const auto& [name, entry] : stated) {
    if (entry.rows > 0 && !name.ends_with("_groups")) others.push_back(name);
  }
  return known;
}

}  // namespace

bool starts_a_profile(std::string_view head) {
  constexpr std::size_t application_id_offset = 68;  // fixed by SQLite's file format
  return head.starts_with("SQLite format 3") && head.size() >= application_id_offset + 4 &&
         head.substr(application_id_offset, 4) == "MROF";
}

void save(const Profile& profile, const std::filesystem::path& path, support::Overwrite overwrite) {
  support::PendingFile file(path, overwrite);
  save(profile, file);
}

void save(const Profile& profile, support::PendingFile& file) {
  const auto database =
      support::sqlite::Database::open_for_writing(file.temporary(), file.destination());
  // The file gets its name only when it is whole and flushed, so it needs no journal.
  database.execute(fmt::format(
      "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; PRAGMA application_id = {};"
      "PRAGMA user_version = {}; CREATE TABLE contents (name TEXT, row_count INTEGER, checksum "
      "INTEGER)",
      store_application_id, store_format));
  for_each_table(profile, [&](const auto& rows) {
    if constexpr (table_of<RowOf<decltype(rows)>>.large) {
      store::write_large_table(database, rows);
    } else {
      store::write_small_table(database, rows);
    }
  });
  database.execute(kernel_times_view);
  store::write_counter_tables(database, profile.counter_tables);
  store::write_sample_series(database, profile.sample_series);
  database.execute("COMMIT");
  file.commit();
}

Profile load(const std::filesystem::path& path) {
  return load(support::sqlite::Database::open_untrusted(path));
}

Profile load(const support::sqlite::Database& database) {
  if (database.query_integer("PRAGMA application_id") != store_application_id) {
    throw support::UserError(database.path(), "is not a memroof profile.");
  }
  const std::int64_t format = database.query_integer("PRAGMA user_version");
  if (format > store_format) {
    throw support::UserError(database.path(),
                             fmt::format("the profile has format {}, and this memroof reads up to "
                                         "format {}. Use a newer memroof.",
                                         format, store_format));
  }
  if (format < 1) store::fail_as_damaged(database, "it states no format");
  Profile profile;
  std::vector<std::string> others;
  const auto contents =
      format == 1 ? store::contents_of_format_1(database) : read_contents(database, others);
  for_each_table(profile, [&](auto& rows) {
    if constexpr (table_of<RowOf<decltype(rows)>>.large) {
      store::read_large_table(database, contents, profile, rows);
    } else {
      store::read_small_table(database, contents, profile, rows);
    }
  });
  if (!others.empty()) {
    profile.notes.push_back(
        {"tables-unknown"_id,
         fmt::format("A newer memroof wrote this profile, and its tables {:.200} are left out. Use "
                     "that version to see them, or to export them.",
                     fmt::format("{}", fmt::join(others, ", ")))});
  }
  store::read_counter_tables(database, profile);
  store::read_sample_series(database, profile);
  return profile;
}

}  // namespace memroof::profile
