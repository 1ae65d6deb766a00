// Options first (-gpgpu_n_mem 6), then a block for each kernel. Its DRAM counters are cumulative:
// n_cmd=62699 n_nop=60611 n_act=27 n_pre=11 n_req=1025 n_rd=1370 n_write=680 bw_util=0.06539

#include <fmt/format.h>

#include "import/simulators/readers.hpp"
#include "import/text/numbers.hpp"
#include "support/text.hpp"

namespace memroof::import::simulators {
namespace {

struct KernelBlock {
  std::string name;
  double core_cycles = 0;  // this and the commands count from the start of the run
  double read_commands = 0;
  double write_commands = 0;
  double channels = 0;
  std::optional<double> latency_core_cycles;
};

struct GpgpuLog {
  Statistics options{{"-gpgpu_n_mem", 0},
                     {"-gpgpu_n_mem_per_ctrlr", 0},
                     {"-gpgpu_dram_buswidth", 0},
                     {"-gpgpu_dram_burst_length", 0},
                     {"-dram_data_command_freq_ratio", 0}};
  double core_hz = 0;
  double dram_hz = 0;
  std::vector<KernelBlock> kernels;
};

void read_kernel_line(const Lines& lines, KernelBlock& kernel) {
  const auto& words = lines.words();
  if (words[0] == "gpu_tot_sim_cycle") kernel.core_cycles = lines.number(1);
  if (words[0] == "averagemflatency") kernel.latency_core_cycles = lines.number(1);
  // Version 4 repeats the counters further down, one to a line.
  if (words[0] != "n_cmd" || words.size() <= 2) return;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    if (words[i] == "n_rd" || words[i] == "n_rd_L2_A") kernel.read_commands += lines.number(i + 1);
    if (words[i] == "n_write" || words[i] == "n_wr_bk")
      kernel.write_commands += lines.number(i + 1);
    if (words[i] == "bw_util") ++kernel.channels;
  }
}

GpgpuLog read_gpgpu_log(const InputFile& file) {
  GpgpuLog log;
  for (Lines lines(file.path); lines.next();) {
    const auto& words = lines.words();
    if (const auto option = log.options.find(words[0]); option != log.options.end()) {
      option->second = lines.number(1);
    } else if (words[0] == "-gpgpu_clock_domains" && words.size() > 1) {
      const auto megahertz = support::split(words[1], ':');  // core, interconnect, L2, DRAM
      log.core_hz = 1e6 * text::parse_number(megahertz.front()).value_or(0);
      log.dram_hz = 1e6 * text::parse_number(megahertz.back()).value_or(0);
    } else if (words[0] == "kernel_name") {
      log.kernels.push_back({std::string(words.size() > 1 ? words[1] : "")});
    } else if (!log.kernels.empty()) {
      read_kernel_line(lines, log.kernels.back());
    }
  }
  if (log.core_hz <= 0 || log.dram_hz <= 0) log.options["-gpgpu_clock_domains"] = 0;
  for (const auto& [name, value] : log.options) {
    if (value > 0) continue;
    throw support::UserError(
        file.path,
        fmt::format(
            "it lacks the option {}. Give the simulator's whole output, from its first line.",
            name));
  }
  return log;
}

}  // namespace

model::Simulation read_gpgpu_sim(const InputFile& file, const Constants& /*constants*/) {
  GpgpuLog log = read_gpgpu_log(file);
  model::Simulation simulation{.format = "GPGPU-Sim"};
  const double channels = log.options["-gpgpu_n_mem"];
  if (const auto cut = std::erase_if(
          log.kernels, [&](const KernelBlock& kernel) { return kernel.channels != channels; })) {
    simulation.warnings.push_back(
        {"kernels-incomplete"_id,
         fmt::format("The statistics of {} of the kernels are incomplete, and are left out.",
                     cut)});
  }
  if (log.kernels.empty())
    throw support::UserError(file.path, "no kernel finished, so there are no DRAM statistics.");

  const double bus_bytes =
      log.options["-gpgpu_dram_buswidth"] * log.options["-gpgpu_n_mem_per_ctrlr"];
  const double command_bytes = bus_bytes * log.options["-gpgpu_dram_burst_length"];
  simulation.peak_bytes_per_s =
      channels * bus_bytes * log.options["-dram_data_command_freq_ratio"] * log.dram_hz;
  KernelBlock before;
  for (const KernelBlock& kernel : log.kernels) {
    if (kernel.core_cycles < before.core_cycles || kernel.read_commands < before.read_commands) {
      throw support::UserError(
          file.path, "its counters start again, so it holds several runs. Give each its own file.");
    }
    simulation.parts.push_back({kernel.name,
                                (kernel.read_commands - before.read_commands) * command_bytes,
                                (kernel.write_commands - before.write_commands) * command_bytes,
                                1e9 * (kernel.core_cycles - before.core_cycles) / log.core_hz});
    simulation.parts.back().derive_rates();
    before = kernel;
  }
  simulation.total = total_of(simulation.parts);
  simulation.counts = {{"kernels", static_cast<double>(log.kernels.size())},
                       {"channels", channels},
                       {"core_cycles", before.core_cycles},
                       {"column_commands", before.read_commands + before.write_commands}};
  if (before.latency_core_cycles)
    simulation.counts.emplace_back("round_trip_core_cycles", *before.latency_core_cycles);
  simulation.unknown["latency_ns"] =
      "GPGPU-Sim's round trip includes L2 hits, so it is not the memory's latency";
  return simulation;
}

}  // namespace memroof::import::simulators
