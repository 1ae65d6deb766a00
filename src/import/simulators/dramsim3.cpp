#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "import/simulators/readers.hpp"
#include "support/text.hpp"

namespace memroof::import::simulators {
namespace {

constexpr const char* needs_configuration =
    "DRAMsim3 prints neither its clock nor the size of a request: give --config FILE.ini, or "
    "--clock or --request-bytes";

// The sums over channels and epochs.
struct ChannelTotals {
  double reads = 0, writes = 0, latency_cycles = 0, row_hits = 0, commands = 0;
  double gigabytes_per_s_cycles = 0;
  std::map<double, double> cycles_by_channel;
};

ChannelTotals sum_channels(const InputFile& file, const std::vector<Statistics>& channels) {
  ChannelTotals totals;
  for (const Statistics& channel : channels) {
    const auto stat = [&](std::string_view name) {
      if (const auto found = channel.find(name); found != channel.end()) return found->second;
      throw support::UserError(file.path,
                               fmt::format("a channel lacks {}: is the file cut off?", name));
    };
    totals.reads += stat("num_reads_done");
    totals.writes += stat("num_writes_done");
    totals.latency_cycles += stat("num_reads_done") * stat("average_read_latency");
    totals.row_hits += stat("num_read_row_hits") + stat("num_write_row_hits");
    totals.commands += stat("num_read_cmds") + stat("num_write_cmds");
    totals.gigabytes_per_s_cycles += stat("average_bandwidth") * stat("num_cycles");
    totals.cycles_by_channel[stat("channel")] += stat("num_cycles");
  }
  if (totals.cycles_by_channel.empty() || totals.cycles_by_channel.begin()->second == 0) {
    throw support::UserError(file.path, "no cycle was simulated.");
  }
  return totals;
}

}  // namespace

Constants read_configuration(const std::filesystem::path& file) {
  Statistics values;
  bool hbm_or_ddr = true;
  double data_rate = 2;
  for (Lines lines(file); lines.next();) {
    const std::string key = support::lower_case(lines.words().front());
    if (key == "tck" || key == "bus_width" || key == "bl") values[key] = lines.number(1);
    if (key != "protocol" || lines.words().size() < 2) continue;
    std::string protocol = support::lower_case(lines.words()[1]);
    std::erase_if(protocol, [](char c) { return c == '"' || c == '\'' || c == ';'; });
    hbm_or_ddr = protocol != "hmc";
    data_rate = protocol == "gddr6" ? 16 : protocol == "gddr5x" ? 8 : protocol == "gddr5" ? 4 : 2;
  }
  if (!hbm_or_ddr || values["tck"] * values["bus_width"] * values["bl"] == 0) {
    throw support::UserError(file,
                             "this is no DRAMsim3 configuration with tCK, bus_width and BL. "
                             "Give --clock, --request-bytes and --peak-bandwidth instead.");
  }
  const double bus_bytes = values["bus_width"] / 8;
  return {values["tck"], bus_bytes * values["bl"], bus_bytes * data_rate};
}

model::Simulation dramsim3_simulation(const InputFile& file,
                                      const std::vector<Statistics>& channels,
                                      const Constants& constants) {
  const ChannelTotals totals = sum_channels(file, channels);
  const double cycles = totals.cycles_by_channel.begin()->second;
  const auto channel_count = static_cast<double>(totals.cycles_by_channel.size());
  const double requests = totals.reads + totals.writes;
  model::Simulation simulation{.format = "DRAMsim3",
                               .counts = {{"channels", channel_count},
                                          {"reads", totals.reads},
                                          {"writes", totals.writes},
                                          {"cycles", cycles},
                                          {"requests_per_cycle", requests / cycles}}};
  model::Activity& total = simulation.total;
  total.bytes_per_s = 1e9 * totals.gigabytes_per_s_cycles / cycles;
  if (totals.commands > 0)
    simulation.counts.emplace_back("row_hit_pct", 100 * totals.row_hits / totals.commands);

  // The printed bandwidth ties the two constants together, so that either gives the other.
  auto cycle_ns = constants.cycle_ns;
  auto request_bytes = constants.request_bytes;
  if (requests > 0 && total.bytes_per_s > 0) {
    total.read_share = totals.reads / requests;
    const double bytes_per_ns = totals.gigabytes_per_s_cycles / requests;
    if (cycle_ns && request_bytes &&
        std::abs(*request_bytes / *cycle_ns / bytes_per_ns - 1) > 0.01) {
      throw support::UserError(
          file.path,
          fmt::format(
              "its bandwidth implies a request size over a cycle of {:.4g} bytes a nanosecond, "
              "but {:g} bytes and {:g} ns were given. Is the configuration of another run?",
              bytes_per_ns, *request_bytes, *cycle_ns));
    }
    if (cycle_ns && !request_bytes) request_bytes = std::round(bytes_per_ns * *cycle_ns);
    if (request_bytes && !cycle_ns) cycle_ns = *request_bytes / bytes_per_ns;
  }
  if (totals.reads > 0)
    simulation.counts.emplace_back("read_latency_cycles", totals.latency_cycles / totals.reads);
  if (cycle_ns && request_bytes) {
    total.read_bytes = totals.reads * *request_bytes;
    total.write_bytes = totals.writes * *request_bytes;
    total.time_ns = cycles * *cycle_ns;
    if (totals.reads > 0) total.latency_ns = totals.latency_cycles / totals.reads * *cycle_ns;
  } else {
    for (const char* key : {"read_bytes", "write_bytes", "time_ns", "latency_ns"})
      simulation.unknown[key] = needs_configuration;
  }
  if (cycle_ns && constants.channel_bytes_per_cycle) {
    simulation.peak_bytes_per_s =
        1e9 * channel_count * *constants.channel_bytes_per_cycle / *cycle_ns;
  }
  simulation.unknown["peak_bytes_per_s"] =
      "the file does not say: give --config FILE.ini or --peak-bandwidth";
  warn_of_driver(requests / cycles, 1, "DRAMsim3's random and trace drivers offer", simulation);
  warn_of_driver(requests / cycles, 3, "DRAMsim3's stream driver offers", simulation);
  return simulation;
}

// ## Statistics of Channel 0
// num_cycles = 1000000 # Number of DRAM cycles
model::Simulation read_dramsim3_text(const InputFile& file, const Constants& constants) {
  std::vector<Statistics> channels;
  for (Lines lines(file.path); lines.next();) {
    const std::string_view key = lines.words().front();
    if (lines.text().find("Statistics of Channel") != std::string_view::npos) {
      channels.push_back({{"channel", lines.number(4)}});
    } else if (!channels.empty() && (key.starts_with("num_") || key == "average_bandwidth" ||
                                     key == "average_read_latency")) {
      const bool is_new =
          channels.back().insert_or_assign(std::string(key), lines.number(1)).second;
      if (!is_new && key == "num_cycles") {
        lines.fail(
            "num_cycles comes again, so a line '## Statistics of Channel N' above it is missing or "
            "changed. Restore it.");
      }
    }
  }
  return dramsim3_simulation(file, channels, constants);
}

// 0x2000D5C0 READ 30
model::Simulation read_dramsim3_trace(const InputFile& file, const Constants& /*constants*/) {
  double reads = 0, writes = 0, last_cycle = 0;
  for (Lines lines(file.path); lines.next();) {
    last_cycle = std::max(last_cycle, lines.number(2));
    const std::string operation = support::lower_case(lines.words()[1]);
    ++(operation == "write" || operation == "p_mem_wr" || operation == "boff" ? writes : reads);
  }
  model::Simulation simulation{
      .format = "DRAMsim3 trace",
      .counts = {{"reads", reads}, {"writes", writes}, {"last_cycle", last_cycle}}};
  simulation.unknown["bytes_per_s"] =
      "a trace is the simulator's input: give the statistics of its run";
  return simulation;
}

}  // namespace memroof::import::simulators
