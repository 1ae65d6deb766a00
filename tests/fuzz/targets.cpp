#include "targets.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <sstream>

#include "analysis/analysis.hpp"
#include "analysis/needs/needs_file.hpp"
#include "devices/ceilings_file.hpp"
#include "devices/hardware.hpp"
#include "import/import.hpp"
#include "import/simulators/simulators.hpp"
#include "import/text/numbers.hpp"
#include "inputs.hpp"
#include "model/data_type.hpp"
#include "model/extents.hpp"
#include "profile/operator_inputs.hpp"
#include "profile/store.hpp"
#include "report/model/sim_report.hpp"
#include "report/report.hpp"
#include "report/short_names.hpp"
#include "support/demangle.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::fuzz {
namespace {

using Seeds = std::vector<std::string>;

const metrics::Catalog& built_in_metrics() {
  static const auto catalog = metrics::Catalog::built_in();
  return catalog;
}

void analyse_and_report(const profile::Profile& profile, const analysis::Options& options = {},
                        const metrics::Catalog& catalog = built_in_metrics()) {
  // A row of a summary can stand for millions of launches, which would only be slow.
  if (profile.launches.size() + profile.transfers.size() > 20'000) return;
  const analysis::Result result = analysis::Analysis(profile, options, catalog).report();
  std::ostringstream out;
  report::write_text(out, result, {.detail = true});
  report::write_json(out, result);
}

template <typename Parse>
void try_to(Parse parse) {
  try {
    parse();
  } catch (const support::UserError&) {  // NOLINT(bugprone-empty-catch): each has its turn
  }
}

void run_files(std::string_view input) {
  analyse_and_report(import::read(unbundle(input).front().parent_path()));
}

void run_spools(std::string_view input) { analyse_and_report(import::read(write_spools(input))); }

const profile::Profile& sampled_profile() {
  static const auto profile = import::read(fixture_path("formats/exchange"));
  return profile;
}

// Statements that alter a sound profile. What follows a zero byte is their parameter, and so can
// be a block of samples before it is compressed.
void run_stored_profile(std::string_view input) {
  const auto path = empty_folder() / "run.memroof";
  static const std::string sound = [&] {
    profile::save(sampled_profile(), path, support::Overwrite::replace);
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
  }();
  std::ofstream(path, std::ios::binary) << sound;
  const auto statements = input.substr(0, input.find('\0'));
  const auto parameter = input.substr(std::min(statements.size() + 1, input.size()));
  if (!run_sql(path, statements, parameter)) throw support::UserError("the statements fail");
  analyse_and_report(import::read(path));
}

Seeds stored_profile_seeds() {
  using namespace std::string_literals;
  // Two samples of two counters: their gaps, the changes in their length, and the counts.
  const auto block =
      "\x80\x9b\xc9\xcb\xd8\xd3\xc7\xf4\x31\x00\xc0\x9a\x0c\x00\x80\x10\x02\x04\x06"s;
  return {"UPDATE sample_blocks SET samples = 2, packed = deflate(?1)\0"s + block,
          "UPDATE counter_rows SET json = '[1.5,null]', duration_ns = 7, launch = launch;\n"
          "UPDATE counter_names SET name = 'dram__bytes_read.sum' WHERE position = 0",
          "UPDATE devices SET arch = 'sm_90', ordinal = 1, run = 0, ceilings = '';\n"
          "INSERT INTO device_properties VALUES (0, 'clock_hz', 1.98e9);\n"
          "UPDATE runs SET pass = 1, clock_origin_ns = 1798219719698000000, has_timeline = 1",
          "UPDATE shapes SET grid_x = 4096, block_x = 256, registers = 32;\n"
          "UPDATE names SET name = 'f32[8,512]{512,1}; scalar=1' WHERE name LIKE 'f32%';\n"
          "UPDATE losses SET id = 'samples-lost', text = 'Text.', count = 3, time_ns = 60000"};
}

void run_simulators(std::string_view input) {
  static const auto ceilings = devices::load_ceilings(fixture_path("formats/ceilings.json"));
  import::simulators::Constants constants;
  report::SimReport sim;
  for (const auto& file : unbundle(input)) {
    if (file.extension() == ".ini") {
      constants = import::simulators::read_configuration(file);
    } else {
      sim.simulations.push_back(import::simulators::read_simulation(file, constants));
    }
  }
  if (sim.simulations.empty()) return;
  const std::vector<model::MeasuredKernel> measured{{{"sum", 1e6, 0, 7000}, 1}};
  try_to([&] { sim.kernel_errors = model::compare(sim.simulations, measured); });
  try_to([&] { sim.curve_errors = model::compare(sim.simulations, ceilings); });
  report::sim_text(sim, {});
  report::sim_json(sim);
}

Seeds simulator_seeds() {
  Seeds seeds;
  for (const char* name : {"rows.csv", "mess.csv", "mess.json", "bwlat_80.txt", "dramsim3.json",
                           "dramsim3.trace", "gem5.txt", "gpgpu-sim.log"}) {
    seeds.push_back(bundle({fmt::format("formats/simulators/{}", name)}));
  }
  for (const char* name : {"formats/simulators/dramsim3.txt", "formats/simulators/ramulator.txt"}) {
    seeds.push_back(bundle({"formats/simulators/dramsim3.ini", name}));
  }
  return seeds;
}

void run_needs_and_ceilings(std::string_view input) {
  analysis::Options options;
  for (const auto& file : unbundle(input)) {
    if (file.extension() == ".json") {
      options.ceilings = devices::load_ceilings(file);
    } else {
      options.needs =
          std::make_shared<analysis::needs::Rules>(analysis::needs::read_needs_file(file));
    }
  }
  analyse_and_report(sampled_profile(), options);
}

void run_metric_files(std::string_view input) {
  static const auto counted = import::read(fixture_path("formats/rocprof-compute"));
  analyse_and_report(counted, {}, metrics::Catalog::load(unbundle(input)));
}

// Each line is tried as every kind of quantity and name.
void run_words(std::string_view input) {
  std::vector<std::string> names;
  for (const std::string_view line : support::split(input, '\n')) {
    try_to([&] { support::format_bytes(support::parse_bytes(line)); });
    try_to([&] { support::format_rate(support::parse_rate(line)); });
    try_to([&] { support::format_time(support::parse_nanoseconds(line)); });
    try_to([&] { model::parse_extents(line, "it"); });
    model::find_data_type(line);
    for (const auto mark : {import::text::DecimalMark::point, import::text::DecimalMark::comma}) {
      import::text::parse_number(line, mark);
      import::text::parse_integer(line, mark);
    }
    import::text::has_lost_digits(line);
    if (const auto inputs = profile::parse_inputs(line)) profile::format_inputs(*inputs);
    support::wrapped(support::printable(line), 20);
    names.push_back(support::demangled(line));
  }
  // A device takes far longer than the rest, so only an input of one line is tried as one.
  if (names.size() == 1) {
    try_to([&] { devices::resolve({}, {.device = std::string(input)}); });
    devices::resolve({.name = std::string(input), .arch = std::string(input)});
  }
  report::abbreviated(report::short_names({names.begin(), names.end()}, 40), 16);
}

Seeds word_seeds() {
  return {"512MB\n2 GiB\n4.8 TB/s\n200ms\n1e9",
          "512x512x128\n512^3\nc10::BFloat16",
          "1,234.5\n1.234,5\n12,34,567\n8.1097E+14",
          "NVIDIA H100 80GB HBM3",
          "mi300x",
          "gfx90a",
          "bf16[141,512]{512,1}; list(2,3)(4,3); scalar=1",
          "_Z5scalePfi\n_ZN2at6native6kernelILi128ELi4ENS0_3MulIfEEEEviT1_",
          "void at::kernel<4, at::Add<float>, {lambda(int)#1}>(int)\nvoid at::kernel<2>(int)"};
}

Seeds exchange_seeds() {
  return {bundle({"formats/exchange/activity.csv", "formats/exchange/samples.csv"}),
          bundle({"formats/exchange/activity.csv", "formats/exchange/host.csv",
                  "formats/exchange/counters.csv", "formats/exchange/metadata.csv"})};
}

Seeds nsight_seeds() {
  return {"==PROF== Connected\n==WARNING== Unable to access a metric.\n" +
              fixture("formats/ncu-long.csv"),
          fixture("formats/ncu-wide.csv"), fixture("traces/nsys-stats.csv"),
          fixture("traces/nsys-trace.csv"),
          bundle({"traces/nsys-trace.csv", "formats/nsys-kernels.csv"})};
}

Seeds amd_table_seeds() {
  return {bundle({"formats/rocprof/results.csv", "formats/rocprof/results.sysinfo.txt"}),
          bundle({"formats/rocprof-compute/pmc_perf.csv", "formats/rocprof-compute/sysinfo.csv",
                  "formats/rocprof-compute/roofline.csv"}),
          bundle({"formats/rocprofv3/70_agent_info.csv", "formats/rocprofv3/70_kernel_trace.csv",
                  "formats/rocprofv3/70_counter_collection.csv",
                  "formats/rocprofv3/70_memory_copy_trace.csv",
                  "formats/rocprofv3/70_hip_api_trace.csv"})};
}

Seeds json_trace_seeds() {
  return {fixture("traces/torch.json"),
          fixture("rocprofv3/70_results.json"),
          fixture("formats/rocprof-trace.json"),
          fixture("users-files/one-bad-name.json"),
          fixture("users-files/merged-ranks.json"),
          fixture("users-files/graph-kernels-missing.json")};
}

Seeds codexl_seeds() {
  return {fixture("traces/codexl.atp"), fixture("traces/codexl.csv"),
          bundle({"traces/codexl.atp", "traces/codexl.csv"})};
}

Seeds database_seeds() {
  return {bundle({"traces/nsys.sql"}), bundle({"rocprofv3/70_results.sql"}),
          bundle({"formats/rocprof-trace.sql"}), bundle({"formats/rpd.sql"}),
          bundle({"formats/nsys-metrics.sql"})};
}

Seeds ncu_report_seeds() {
  return {fixture("formats/two-launches.ncu-rep"), fixture("formats/two-launches.ncu-repz")};
}

Seeds log_seeds() {
  Seeds seeds;
  for (const char* name :
       {"ncu-console.txt", "ncu-srun-label.out", "ncu-summary.csv", "ncu-then-time.out",
        "ncu-utf16.csv", "nsys-stats.txt", "rocprof.stats.csv"})
    seeds.push_back(fixture(fmt::format("users-files/{}", name)));
  return seeds;
}

Seeds needs_and_ceilings_seeds() {
  return {bundle({"formats/needs.toml"}), bundle({"formats/ceilings.json"})};
}

Seeds metric_file_seeds() { return {bundle({"formats/metrics.toml"})}; }

Seeds spool_seeds() { return {spool_seed()}; }

constexpr auto all_targets = std::to_array<Target>({
    {"exchange", run_files, exchange_seeds},
    {"nsight_tables", run_files, nsight_seeds},
    {"ncu_reports", run_files, ncu_report_seeds},
    {"logs", run_files, log_seeds},
    {"amd_tables", run_files, amd_table_seeds},
    {"json_traces", run_files, json_trace_seeds},
    {"codexl", run_files, codexl_seeds},
    {"databases", run_files, database_seeds},
    {"spools", run_spools, spool_seeds},
    {"stored_profile", run_stored_profile, stored_profile_seeds},
    {"simulators", run_simulators, simulator_seeds},
    {"needs_and_ceilings", run_needs_and_ceilings, needs_and_ceilings_seeds},
    {"metric_files", run_metric_files, metric_file_seeds},
    {"words", run_words, word_seeds},
});

}  // namespace

std::span<const Target> targets() { return all_targets; }

std::string refusal_of(const Target& target, std::string_view input) {
  try {
    target.run(input);
  } catch (const support::UserError& error) {
    return error.what();
  }
  return "";
}

}  // namespace memroof::fuzz
