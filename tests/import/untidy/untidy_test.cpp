// Every change of changes.hpp, made to a small file of every text format, must give the clean
// file's result or a message that names its cause.

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <set>

#include "changes.hpp"
#include "harness/files.hpp"
#include "harness/profiles.hpp"
#include "harness/program.hpp"
#include "import/import.hpp"
#include "import/simulators/simulators.hpp"
#include "support/error.hpp"

namespace memroof::import::untidy {

namespace fs = std::filesystem;

struct Reading {
  std::string result;    // empty if the file was refused
  std::string messages;  // the refusal, or the warnings
};

// With each count under its name, since the order of columns is no part of the result.
Reading reading_of(profile::Profile profile) {
  std::set<std::string> counts;
  for (const auto& table : std::exchange(profile.counter_tables, {})) {
    for (std::size_t row = 0; row < table.launches.size(); ++row) {
      for (std::size_t i = 0; i < table.counters.size(); ++i) {
        counts.insert(fmt::format("{}[{}]={}", table.counters[i], row, table.at(row, i)));
      }
    }
  }
  for (const auto& series : std::exchange(profile.sample_series, {})) {
    for (std::size_t row = 0; row < series.size(); ++row) {
      for (std::size_t i = 0; i < series.counters.size(); ++i) {
        counts.insert(
            fmt::format("{}@{}={}", series.counters[i], series.end_ns[row], series.at(row, i)));
      }
    }
  }
  Reading reading;
  for (const auto& note : std::exchange(profile.notes, {})) reading.messages += note.text + "\n";
  for (const auto& loss : profile.losses) reading.messages += loss.text + "\n";
  for (const auto& launch : profile.launches) {
    reading.result += fmt::format("{} ns; ", launch.timed() ? launch.duration_ns() : -1);
  }
  reading.result += fmt::format("{}\n{}", fmt::join(counts, " "), harness::dump(profile));
  return reading;
}

Reading read_recording(const fs::path& file) { return reading_of(read(file.parent_path())); }

Reading read_statistics(const fs::path& file) {
  const bool configures = file.extension() == ".ini";
  const auto simulation = simulators::read_simulation(
      configures ? harness::source_path("tests/fixtures/formats/simulators/dramsim3.txt") : file,
      configures ? simulators::read_configuration(file) : simulators::Constants{0.5, 64});
  const auto& total = simulation.total;
  std::string result =
      fmt::format("{:g} GB/s, {:g} ns, {} read, peak {:g} GB/s",
                  total.bytes_per_s.value_or(0) / 1e9, total.latency_ns.value_or(0),
                  total.read_bytes.value_or(0), simulation.peak_bytes_per_s.value_or(0) / 1e9);
  for (const auto& [name, count] : simulation.counts) result += fmt::format(" {}={}", name, count);
  for (const auto& curve : simulation.curves) {
    for (const auto& [rate, time] : curve.points) result += fmt::format(" {}:{}", rate, time);
  }
  return {result};
}

// The needs, ceilings and metric files, by what they make of a report.
Reading read_as_option(const fs::path& file) {
  const bool of_metrics = file.stem() == "metrics";
  const auto input = harness::source_path("tests/fixtures/formats") /
                     (of_metrics ? "rocprof-compute" : "exchange");
  const auto outcome = harness::run_memroof(
      {"analyze", input, "--format", "json", "--" + file.stem().string(), file});
  std::string result = replaced(outcome.out, file.parent_path().string(), "");
  for (int line = 50; line > 0; --line) {
    result = replaced(result, fmt::format(".toml:{}", line), ".toml");
  }
  return {result, outcome.err};
}

struct Sample {
  const char* path;  // under tests/fixtures
  std::vector<Change> (*changes)();
  Reading (*read)(const fs::path&);
  const char* holds;  // in the clean result, worked out from the file
  bool has_companions = false;
};

constexpr auto table = changes_to_tables;
constexpr auto lines = changes_to_lines;
constexpr auto json = changes_to_json;

const std::vector<Sample> samples{
    {"formats/exchange/activity.csv", table, read_recording, "100000 ns; 50000 ns;", true},
    {"formats/exchange/samples.csv", table, read_recording, "590013=150000000 ", true},
    {"formats/exchange/host.csv", table, read_recording, "1798219719698366420", true},
    {"formats/exchange/counters.csv", table, read_recording, "rate.pct[1]=3.25", true},
    {"formats/exchange/metadata.csv", table, read_recording, "NVIDIA H200", true},
    {"formats/ncu-long.csv", table, read_recording, "write.sum[0]=2048500"},
    {"formats/ncu-wide.csv", table, read_recording, "12750 ns; 2250 ns;"},
    {"formats/nsys-kernels.csv", table, read_recording, "1200000 ns; 4800000 ns;"},
    {"traces/nsys-trace.csv", table, read_recording, "300 ns; 300 ns; 400 ns;"},
    {"formats/rocprof/results.csv", table, read_recording, "FETCH_SIZE[1]=8192.25", true},
    {"formats/rocprof/results.sysinfo.txt", lines, read_recording, "Instinct MI210", true},
    {"formats/rocprof-trace.json", json, read_recording, "500 ns;"},
    {"formats/rocprofv3/70_agent_info.csv", table, read_recording, "Instinct MI300X", true},
    {"formats/rocprofv3/70_kernel_trace.csv", table, read_recording, "6000 ns; 4000 ns;", true},
    {"formats/rocprofv3/70_counter_collection.csv", table, read_recording, "TCC_HIT[1]=512", true},
    {"formats/rocprofv3/70_memory_copy_trace.csv", table, read_recording, "4003223", true},
    {"formats/rocprofv3/70_hip_api_trace.csv", table, read_recording, "4004907", true},
    {"rocprofv3/70_results.json", json, read_recording, "SQ_WAVES[0]=16384"},
    {"formats/rocprof-compute/pmc_perf.csv", table, read_recording, "TCC_HIT[0]=2500", true},
    {"formats/rocprof-compute/sysinfo.csv", table, read_recording, "gfx942", true},
    {"formats/rocprof-compute/roofline.csv", table, read_recording, "4170250000000", true},
    {"traces/codexl.csv", table, read_recording, "625000 ns; FETCH_SIZE[0]=100000"},
    {"traces/codexl.atp", lines, read_recording, "500000 ns;"},
    {"traces/torch.json", json, read_recording, "100007 ns;"},
    {"formats/simulators/rows.csv", table, read_statistics, "250 GB/s, 60 ns"},
    {"formats/simulators/mess.csv", table, read_statistics, "1200.5 GB/s, 100.25 ns"},
    {"formats/simulators/mess.json", json, read_statistics, "100 GB/s, 100 ns"},
    {"formats/simulators/bwlat_80.txt", lines, read_statistics, "120.501 GB/s, 50.25 ns"},
    {"formats/simulators/dramsim3.txt", lines, read_statistics, "51.2 GB/s, 30.25 ns"},
    {"formats/simulators/dramsim3.json", json, read_statistics, "25.6 GB/s, 30.25 ns"},
    {"formats/simulators/dramsim3.ini", lines, read_statistics, "peak 1024 GB/s"},
    {"formats/simulators/dramsim3.trace", lines, read_statistics, "reads=2 writes=1"},
    {"formats/simulators/ramulator.txt", lines, read_statistics, "64 GB/s, 50 ns"},
    {"formats/simulators/gem5.txt", lines, read_statistics, "80 GB/s, 30 ns"},
    {"formats/simulators/gpgpu-sim.log", lines, read_statistics, "960000 read, peak 16 GB/s"},
    {"formats/needs.toml", changes_to_toml, read_as_option, "\"needed_bytes\": 200000000"},
    {"formats/metrics.toml", changes_to_toml, read_as_option, "L2 Probes"},
    {"formats/ceilings.json", json, read_as_option, "\"pct_of_ceiling\""},
};

class Untidy : public testing::TestWithParam<std::size_t> {
 protected:
  const Sample& sample = samples[GetParam()];
  const fs::path original = harness::source_path("tests/fixtures") / sample.path;

  [[nodiscard]] Reading reading_with(const std::string& content) const {
    const harness::TempFolder folder;
    if (sample.has_companions) fs::copy(original.parent_path(), folder.path());
    try {
      return sample.read(folder.write(original.filename().string(), content));
    } catch (const support::UserError& error) {
      return {"", error.what()};
    }
  }
};

TEST_P(Untidy, GivesTheCleanResultOrNamesTheCause) {
  const std::string content = harness::read_file(original);
  const Reading clean = reading_with(content);
  ASSERT_THAT(clean.result, testing::HasSubstr(sample.holds)) << clean.messages;

  std::vector<Change> changes = changes_to_any_text();
  std::ranges::move(sample.changes(), std::back_inserter(changes));
  for (const Change& change : changes) {
    const Reading reading = reading_with(change.apply(content));
    const bool is_clean = reading.result == clean.result && reading.messages == clean.messages;
    const bool names_cause = std::ranges::any_of(change.causes, [&](const std::string& cause) {
      return reading.messages.find(cause) != std::string::npos;
    });
    EXPECT_TRUE(names_cause || (is_clean && !change.must_be_named))
        << change.name << (reading.result == clean.result ? ": same result. " : ": other result. ")
        << reading.messages;
  }
}

// The warnings or the refusal, for a fixture with this one change.
std::string messages_for(const char* fixture,
                         const std::function<std::string(const std::string&)>& change) {
  const harness::TempFolder folder;
  const auto original = harness::source_path("tests/fixtures") / fixture;
  try {
    return read_recording(
               folder.write(original.filename().string(), change(harness::read_file(original))))
        .messages;
  } catch (const support::UserError& error) {
    return error.what();
  }
}

TEST(Spreadsheet, ADecimalPointThatWasTakenForGroupingIsRefused) {
  const auto in_german = each_cell(';', [](const std::string& cell) {
    const bool has_decimals = is_plain_number(cell) && cell.find('.') != std::string::npos;
    return has_decimals ? respelled(replaced(cell, ".", ""), ',', ".") : cell;
  });
  EXPECT_THAT(messages_for("formats/rocprofv3/70_counter_collection.csv", in_german),
              testing::HasSubstr("taken the decimal point for digit grouping"));
  EXPECT_THAT(messages_for("traces/nsys-trace.csv",
                           [](auto& text) { return replaced(text, "10.000,", "1.010.000,"); }),
              testing::HasSubstr("csv:2: 1.010.000 in column Start (us) has no decimals"));
}

TEST(Spreadsheet, TimesThatLostDigitsAreToldFromRoundOnes) {
  const auto times_as = [](const std::function<std::string(double)>& spell) {
    return messages_for(
        "formats/exchange/activity.csv", each_cell(',', [=](const std::string& cell) {
          return is_plain_number(cell) && cell.size() == 19 ? spell(std::stod(cell)) : cell;
        }));
  };
  EXPECT_THAT(times_as([](double time) { return fmt::format("{:.1f}", time); }),
              testing::HasSubstr("is rounded to 256 ns"));
  // These times have 17 digits. A spreadsheet zeroes two; a clock of whole microseconds, three.
  const auto ending_in = [](const std::string& zeros) {
    return messages_for("formats/rocprofv3/70_kernel_trace.csv",
                        each_cell(',', [=](const std::string& cell) {
                          return is_plain_number(cell) && cell.size() == 17
                                     ? cell.substr(0, 17 - zeros.size()) + zeros
                                     : cell;
                        }));
  };
  EXPECT_THAT(ending_in("00"), testing::HasSubstr("is rounded to 100 ns"));
  EXPECT_EQ(ending_in("000"), "");
  EXPECT_THAT(messages_for("traces/nsys-trace.csv",
                           [](auto& text) { return replaced(text, "550.000", "1.23457E+11"); }),
              testing::HasSubstr("csv:6: the time 1.23457E+11 has lost its last digits"));
}

TEST(Spreadsheet, ATotalRowIsNotAKernel) {
  const harness::TempFolder folder;
  const auto launches = [&](const char* fixture, const char* row) {
    const auto text = harness::read_file(harness::source_path("tests/fixtures") / fixture);
    return read(folder.write("table.csv", text + row)).launches.size();
  };
  EXPECT_EQ(launches("formats/nsys-kernels.csv", "100,6000000,1203,,Total\n"), 2);
  EXPECT_EQ(launches("traces/codexl.csv", "Total,,,,0.625,,100000,25000,\n"), 1);
}

INSTANTIATE_TEST_SUITE_P(Formats, Untidy, testing::Range(std::size_t{0}, samples.size()),
                         [](const auto& each) {
                           std::string name = replaced(samples[each.param].path, "formats/", "");
                           std::ranges::replace_if(
                               name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
                           return name;
                         });

}  // namespace memroof::import::untidy
