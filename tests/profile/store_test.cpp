#include "profile/store.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cmath>

#include "harness/files.hpp"
#include "harness/profiles.hpp"
#include "harness/user_error.hpp"

namespace memroof::profile::store_test {

using harness::dump;
using harness::user_error_of;
using support::Overwrite;
using support::sqlite::Database;
using testing::HasSubstr;

class Store : public testing::Test {
 protected:
  void SetUp() override { save(original, path, Overwrite::refuse); }

  [[nodiscard]] std::string error_after(const std::string& sql) const {
    const auto copy = folder.write("edited.memroof", harness::read_file(path));
    Database::open_for_writing(copy).execute(sql);
    return user_error_of([&] { load(copy); });
  }
  [[nodiscard]] std::string select(const std::string& sql) const {
    auto query = Database::open_untrusted(path).prepare(sql);
    return query.step() ? std::string(query.text(0)) : "no row";
  }

  harness::TempFolder folder;
  std::filesystem::path path = folder / "a?b #1%.memroof";
  Profile original = harness::profile_with_every_field();
};

TEST_F(Store, KeepsEveryField) { EXPECT_EQ(dump(load(path)), dump(original)); }

TEST_F(Store, KeepsExtremeValuesAndAnEmptyProfile) {
  original.launches[0].start_ns = INT64_MAX;
  original.launches[0].end_ns = no_time + 1;
  original.launches[0].correlation = UINT64_MAX;
  original.launches[1].dispatch = UINT32_MAX;
  original.launches[1].end_ns = no_time;
  original.launches[2].end_ns = 5;
  original.counter_tables[0].values = {HUGE_VAL, -HUGE_VAL, -0.0, 5e-324};
  original.sample_series[0].values = {NAN, -0.0, -3, 0x1p62, HUGE_VAL, 0x1p62 - 512};
  original.kernels[0].name = std::string("a\0b\xff", 4);
  for (const Profile& profile : {original, Profile()}) {
    save(profile, path, Overwrite::replace);
    EXPECT_EQ(dump(load(path)), dump(profile));
  }
}

TEST_F(Store, KeepsTablesThatSpanManyBatchesAndBlocks) {
  auto& series = original.sample_series[1];
  for (int i = 1; i <= 20'000; ++i) {
    series.start_ns.push_back(series.end_ns.back() + (i % 999 == 0 ? 70 : 0));
    series.end_ns.push_back(series.start_ns.back() + 20'000 + i % 33);
    series.values.push_back(i * 256.0);
    if (i > 1'000) continue;
    Launch& launch = original.launches.emplace_back(original.launches[i % 2]);
    launch.start_ns += i;
    launch.end_ns += 2 * i;
  }
  save(original, path, Overwrite::replace);
  EXPECT_TRUE(dump(load(path)) == dump(original));
}

TEST_F(Store, ViewsGiveWholeRowsInPlainSql) {
  EXPECT_EQ(select("PRAGMA user_version"), "2");
  EXPECT_EQ(
      select(
          "SELECT name || '|' || start_ns || '|' || duration_ns || '|' || dispatch FROM launches"),
      "scale(float*, int)|1798219719698370855|5001|41");
  EXPECT_EQ(select("SELECT count(start_ns) || '|' || count(*) FROM launches"), "2|3");
  EXPECT_EQ(select("SELECT calls || '|' || time_ns FROM kernel_times WHERE kernel = 0"), "1|5001");
  EXPECT_EQ(select("SELECT kind || direction || host_memory || bytes FROM transfers"),
            "copyh2dpinned8589934592");
  EXPECT_EQ(select("SELECT name || duration_ns FROM api_calls"), "cudaLaunchKernel700");
  EXPECT_EQ(select("SELECT end_ns - start_ns FROM ranges"), "10400");
  EXPECT_EQ(select("SELECT counter || '=' || value FROM counter_values WHERE launch = 2"),
            "lts__t_sector_hit_rate.pct=1.234");
}

TEST_F(Store, KeepsMapsOperatorsAndQueueTimes) {
  original = harness::profile_with_optional_tables();
  save(original, path, Overwrite::replace);
  EXPECT_EQ(dump(load(path)), dump(original));
  EXPECT_EQ(select("SELECT kind FROM transfers WHERE id = 4"), "unmap");
  EXPECT_EQ(select("SELECT name || ' ' || inputs FROM operator_calls"),
            "aten::mm f16[8,4]{4,1}; scalar=1");
  EXPECT_EQ(select("SELECT submitted_ns - queued_ns FROM queue_times"), "680");
}

TEST_F(Store, IsNeverOverwrittenUnaskedAndLeavesNoOtherFile) {
  EXPECT_THAT(user_error_of([&] { save({}, path, Overwrite::refuse); }),
              HasSubstr("already exists"));
  EXPECT_EQ(dump(load(path)), dump(original));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_F(Store, HonoursTheUmask) {
  std::filesystem::remove(path);
  const mode_t before = umask(027);
  save(original, path, Overwrite::replace);
  umask(before);
  EXPECT_EQ(static_cast<int>(std::filesystem::status(path).permissions()), 0640);
}

TEST_F(Store, RefusesANewerFormatByName) {
  EXPECT_THAT(error_after("PRAGMA user_version = 7"),
              HasSubstr("has format 7, and this memroof reads up to format 2"));
  EXPECT_THAT(error_after("PRAGMA application_id = 1"), HasSubstr("is not a memroof profile"));
}

TEST_F(Store, RefusesRowsThatWereChangedOrRemoved) {
  for (const char* sql :
       {"DELETE FROM kernels WHERE id = 0", "DELETE FROM kernels WHERE id = 1",
        "DELETE FROM shapes", "DELETE FROM launches_rows WHERE id = 1",
        "UPDATE launches_rows SET end_ns = -5", "UPDATE launches_rows SET in_group = 99",
        "UPDATE transfers_groups SET direction = 9", "UPDATE devices SET run = 4294967296",
        "UPDATE counter_rows SET launch = 3", "UPDATE counter_rows SET json = '[1,2,3]'",
        "UPDATE sample_series SET device = -1", "UPDATE sample_blocks SET samples = 2",
        "UPDATE sample_blocks SET packed = x'00'", "DELETE FROM sample_counters WHERE position = 1",
        "DROP TABLE notes", "DELETE FROM losses", "ALTER TABLE devices DROP COLUMN run",
        "DELETE FROM contents WHERE name = 'ranges_rows'"}) {
    EXPECT_THAT(error_after(sql), HasSubstr("damaged")) << sql;
  }
}

TEST_F(Store, ReadsAFileWithFewerOrMoreTablesAndColumns) {
  original.queue_times.clear();
  support::sqlite::Database::open_for_writing(path).execute(
      "DROP VIEW queue_times; DROP TABLE queue_times_rows; DROP TABLE queue_times_groups;"
      "DELETE FROM contents WHERE name LIKE 'queue_times%';"
      "ALTER TABLE processes ADD COLUMN parent INTEGER; ALTER TABLE runs DROP COLUMN host;"
      "CREATE TABLE spills (id, bytes); INSERT INTO contents VALUES ('spills', 3, NULL)");
  Profile loaded = load(path);
  EXPECT_THAT(loaded.notes.back().text, HasSubstr("its tables spills are left out"));
  loaded.notes.pop_back();
  for (auto& run : original.runs) run.host.clear();
  EXPECT_EQ(dump(loaded), dump(original));
}

TEST_F(Store, EveryCutIsReported) {
  const std::string whole = harness::read_file(path);
  for (std::size_t size = 512; size < whole.size();
       size += size % 4096 == 0 ? 4095 : 4096 - size % 4096) {
    const auto cut = folder.write("cut.memroof", whole.substr(0, size));
    EXPECT_THAT(user_error_of([&] { load(cut); }), HasSubstr("cut off")) << size;
  }
}

void expect_ids_in_range(const Profile& profile) {
  for (const auto& launch : profile.launches) {
    EXPECT_TRUE(launch.kernel < profile.kernels.size() && launch.shape < profile.shapes.size() &&
                launch.device < profile.devices.size() &&
                launch.process < profile.processes.size());
  }
  for (const auto& device : profile.devices) EXPECT_LT(device.run, profile.runs.size());
  for (const auto& table : profile.counter_tables) {
    EXPECT_THAT(table.launches, testing::Each(testing::Lt(profile.launches.size())));
  }
  for (const auto& series : profile.sample_series) {
    EXPECT_EQ(series.values.size(), series.size() * series.counters.size());
  }
}

// Rows lie at the ends of SQLite's pages.
TEST_F(Store, AFlippedByteGivesAnErrorOrIdsInRange) {
  const std::string whole = harness::read_file(path);
  int refused = 0;
  for (std::size_t page_end = 4096; page_end <= whole.size(); page_end += 4096) {
    for (std::size_t back = 1; back < 24; back += 2) {
      std::string damaged = whole;
      damaged[page_end - back] ^= 0x55;
      const auto file = folder.write("damaged.memroof", damaged);
      refused +=
          user_error_of([&] { expect_ids_in_range(load(file)); }) == harness::no_error ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 50);
}

}  // namespace memroof::profile::store_test
