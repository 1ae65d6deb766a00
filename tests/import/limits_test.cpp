// Input past each limit of docs/reference/inputs.md, given to a memroof that is short of memory and
// time.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <filesystem>
#include <map>

#include "harness/files.hpp"
#include "harness/program.hpp"
#include "harness/refusal.hpp"
#include "support/sqlite.hpp"

namespace memroof::import::limits_test {

namespace fs = std::filesystem;
using testing::HasSubstr;

const bool sanitized = harness::memroof_is_sanitized();
// AddressSanitizer reserves terabytes of addresses, so it has to apply the cap itself.
const char* const caps =
    sanitized ? "export ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=1024:quarantine_size_mb=16; "
                "ulimit -t 60"
              : "ulimit -v 393216; ulimit -t 10";

constexpr std::size_t mebibyte = std::size_t{1} << 20;
const std::string activity = "pid,kind,start_ns,end_ns,stream,bytes,name\n";
const std::string torch_trace = R"({"schemaVersion": 1, "traceEvents": [)";
const std::string rocprofv3_json = R"({"rocprofiler-sdk-tool": [{"metadata": )";

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (all.size() < text.size() * times) all += all.empty() ? std::string(text) : all;
  return all.substr(0, text.size() * times);
}

class Limits : public testing::Test {
 protected:
  static harness::Outcome capped(const std::vector<std::string>& arguments) {
    std::vector<std::string> command{"sh", "-c", fmt::format("{}; exec \"$@\"", caps), "sh",
                                     harness::memroof_program()};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return harness::run(command);
  }

  static void expect_refusal(const std::vector<std::string>& arguments, const char* words) {
    harness::expect_refusal(capped(arguments), words);
  }

  static void expect_option_refused(const char* option, const fs::path& file, const char* words) {
    expect_refusal(
        {"analyze", harness::source_path("tests/fixtures/formats/exchange"), option, file}, words);
  }

  // A gzip file may be several, end to end, so a large one takes no time to make.
  fs::path gzipped(const std::string& head, const std::string& piece, std::size_t pieces,
                   int level = 9) const {
    const auto packed = [&](const std::string& text) {
      gzFile file = gzopen((folder / "piece").c_str(), fmt::format("wb{}", level).c_str());
      gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
      gzclose(file);
      return harness::read_file(folder / "piece");
    };
    return folder.write("input.gz", packed(head) + repeated(packed(piece), pieces));
  }

  // An Nsight Systems export whose kernels are this view.
  fs::path export_with_view(const std::string& select) const {
    const auto path = folder / "run.sqlite";
    fs::remove(path);
    support::sqlite::Database::open_for_writing(path).execute(fmt::format(
        "CREATE TABLE StringIds (id, value); CREATE TABLE t (x); INSERT INTO t VALUES (1){};"
        "CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS {}",
        repeated(", (1)", 99), select));
    return path;
  }

  harness::TempFolder folder;
};

TEST_F(Limits, MemoryThatRunsOutWhileWritingGivesAMessageAndLeavesNoDraft) {
  if (sanitized) GTEST_SKIP() << "AddressSanitizer ends the process itself";
  std::string rows = activity;
  for (int kernel = 0; kernel < 12'000; ++kernel) {
    rows += fmt::format("1,kernel,{},{},7,,k{}\n", 1000 * kernel, 1000 * kernel + 500, kernel);
  }
  const fs::path input = folder.write("activity.csv", rows);
  expect_refusal({"analyze", input, "-o", folder / "report.json"}, "memory for the report");
  EXPECT_EQ(std::distance(fs::directory_iterator(input.parent_path()), {}), 1);
}

TEST_F(Limits, FileSize) {
  const auto file = folder.write("activity.csv", activity);
  fs::resize_file(file, (std::uintmax_t{256} << 30) + 1);  // a hole, which takes no disk
  expect_refusal({"analyze", file}, "activity.csv: the file is larger than the limit of 256 GiB");
  expect_refusal({"sim", file}, "the limit of 256 GiB");
  const auto json = folder.write("dramsim3.json", "{");
  fs::resize_file(json, 257 * mebibyte);
  expect_refusal({"sim", json}, "the limit of 256 MiB");
  for (const char* option : {"--needs", "--ceilings", "--metrics"}) {
    expect_option_refused(option, "/dev/zero", "it is over 4 MiB");
  }
}

TEST_F(Limits, LineLength) {
  const std::string piece(mebibyte, 'k');
  expect_refusal({"analyze", gzipped(activity, piece, 4096)},
                 "input.gz:2: the line is longer than the limit of 16 MiB");
  expect_refusal({"sim", gzipped("GPGPU-Sim\n", piece, 4096)}, "the limit of 16 MiB");
  expect_refusal({"analyze", gzipped("HSA System Attributes\nHSA Agents\n", piece, 4096),
                  folder.write("results.csv", "Index,KernelName,gpu-id,grd,wgr\n0,k,0,1,1\n")},
                 "the limit of 16 MiB");
}

TEST_F(Limits, LengthOfAJsonText) {
  const std::string piece(mebibyte, 'k');
  expect_refusal({"analyze", gzipped(torch_trace + '"', piece, 4096)}, "the limit of 16 MiB");
  expect_refusal({"analyze", gzipped(rocprofv3_json + '"', piece, 4096)}, "the limit of 16 MiB");
}

TEST_F(Limits, ValuesOfAJsonRecord) {
  const std::string piece = repeated("1,", 100'000);
  expect_refusal({"analyze", gzipped(torch_trace + R"({"args": {"grid": [)", piece, 4096)},
                 "the limit of 1,000,000 values");
  expect_refusal({"analyze", gzipped(rocprofv3_json + R"({"a": [)", piece, 4096)},
                 "the limit of 1,000,000 values");
}

TEST_F(Limits, Columns) {
  const auto table = [&](std::size_t counters) {
    std::string header = "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size";
    for (std::size_t i = 0; i < counters; ++i) header += fmt::format(",C{:x}", i);
    return folder.write("results.csv", header + "\n0,k,0,64" + repeated(",1", counters) + "\n");
  };
  EXPECT_EQ(capped({"analyze", table(2700)}).status, 0);
  expect_refusal({"analyze", table(32'765)},
                 "results.csv:1: the header has more than the limit of 32,768 columns");
}

TEST_F(Limits, GzipExpansion) {
  const std::string zeros(mebibyte, '\0');
  expect_refusal({"analyze", gzipped("SQLite format 3 CREATE TABLE StringIds", zeros, 8192)},
                 "expands by more than the limit of 500 times");
}

TEST_F(Limits, NestingOfJson) {
  for (const char* opening : {"[", R"({"a":)"}) {
    const std::string deep = repeated(opening, 500'000);
    expect_refusal({"analyze", folder.write("a.json", torch_trace + deep)}, "is 100 levels");
    expect_refusal({"analyze", folder.write("a.json", rocprofv3_json + deep)}, "is 100 levels");
    expect_refusal({"sim", folder.write("a.json", R"({"0":)" + deep)}, "is 100 levels");
    expect_option_refused("--ceilings", folder.write("a.json", deep), "limit of 100 levels");
  }
}

TEST_F(Limits, NestingOfToml) {
  for (const char* option : {"--needs", "--metrics"}) {
    expect_option_refused(option, folder.write("a.toml", "a = " + repeated("[", 500'000)),
                          "maximum nested value depth of 256");
    expect_option_refused(option, folder.write("a.toml", "\n" + repeated("a.", 500'000) + "a = 1"),
                          "a.toml:2: the line has more than the limit of 1000 dots");
  }
}

TEST_F(Limits, NestingOfFormulas) {
  const std::string terms = "chip = 'common'\n[terms]\n";
  expect_option_refused("--metrics",
                        folder.write("a.toml", terms + "a = '" + repeated("(", 500'000) + "'"),
                        "a.toml:3: the formula is longer than the limit of 4,000");
  for (const int step : {-1, 1}) {
    std::string chain = terms + "t0 = 1\nt5001 = 1\n";
    for (int i = 1; i <= 5000; ++i) chain += fmt::format("t{} = 't{}'\n", i, i + step);
    expect_option_refused("--metrics", folder.write("a.toml", chain), "limit of 100 metrics");
  }
}

TEST_F(Limits, ANameThatExpandsWithoutBoundStaysMangled) {
  // Each parameter is a pair of the one before: 2^35 ints in the last.
  std::string symbol = "_Z1f1PIiiE";
  for (const char before : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWX")) {
    symbol += fmt::format("S_IS{0}_S{0}_E", before);
  }
  const auto file = folder.write("activity.csv", activity + "1,kernel,5,9,7,," + symbol + "\n");
  const auto outcome = capped({"analyze", file, "--format", "json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("\"name\": \"" + symbol + '"'));
}

TEST_F(Limits, DeepFoldersAndLoopsOfLinks) {
  folder.write("activity.csv", activity + "1,kernel,5,9,7,,k\n");
  folder.write(repeated("d/", 101) + "activity.csv", activity + "2,kernel,5,9,7,,deep\n");
  fs::create_directory_symlink(folder.path(), folder / "d/up");
  fs::create_symlink("itself", folder / "itself");
  const auto outcome = capped({"analyze", folder.path(), "--format", "json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("deeper than the limit of 100 folders"));
  EXPECT_THAT(outcome.out, HasSubstr("\"calls\": 1,"));
}

TEST_F(Limits, RunningOutOfMemoryNamesTheFile) {
  if (sanitized) GTEST_SKIP() << "AddressSanitizer ends the process where an allocation would fail";
  // Each of its launches gets a row of 2,000 counters.
  std::string table =
      "Process ID,Kernel Name,Invocations,Section Name,Metric Name,Metric Unit,Average\n";
  for (int metric = 0; metric < 2000; ++metric)
    table += "1,k,200000,,sm__n" + std::to_string(metric) + ".sum,,1\n";
  const auto file = folder.write("sum.csv", table);
  expect_refusal({"analyze", file}, "sum.csv: there is not enough memory");
}

TEST_F(Limits, AViewThatNeverEndsIsRefused) {
  for (const char* select : {
           "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i start FROM n",
           "SELECT a.x start, 9 end FROM t a, t b, t c, t d, t e, t f",
           "SELECT count(*) start FROM t a, t b, t c, t d, t e, t f",
       }) {
    expect_refusal({"analyze", export_with_view(select)}, "a view in the database does not end");
  }
  expect_refusal({"analyze", export_with_view("SELECT randomblob(900000000) start")}, "too big");
}

TEST_F(Limits, AForeignDatabaseIsNeitherTrustedNorWrittenTo) {
  expect_refusal(
      {"analyze",
       export_with_view("SELECT sqlite_compileoption_used(name) start FROM pragma_database_list")},
      "unsafe use");

  // Its last changes are still in the log, as when the profiler is running or was killed.
  const harness::TempFolder live;
  const auto writer = support::sqlite::Database::open_for_writing(live / "run.sqlite");
  writer.execute("PRAGMA journal_mode = WAL;" +
                 harness::read_file(harness::source_path("tests/fixtures/traces/nsys.sql")));
  const auto contents = [&] {
    std::map<fs::path, std::pair<std::uintmax_t, fs::file_time_type>> files;
    for (const auto& entry : fs::directory_iterator(live.path())) {
      files[entry] = {entry.file_size(), entry.last_write_time()};
    }
    return files;
  };
  const auto before = contents();
  EXPECT_THAT(capped({"analyze", live / "run.sqlite"}).out, HasSubstr("scale"));
  EXPECT_TRUE(contents() == before);
}

}  // namespace memroof::import::limits_test
