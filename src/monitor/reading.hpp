#pragma once

// Live figures for a whole GPU, whichever programs use it.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace memroof::monitor {

enum class Source : std::uint8_t { none, gpm, pm_sampling, sysfs };

struct Gpu {
  std::size_t index = 0;
  std::string name;
  std::string id;  // NVIDIA's UUID, or the PCI address of an AMD GPU
  Source source = Source::none;
  std::optional<double> hbm_peak_bytes_per_s;
  std::optional<double> pcie_peak_bytes_per_s;  // in one direction
  std::string_view memory = "HBM";              // or "DRAM"
};

struct PcieTraffic {
  double in_bytes_per_s = 0;  // to the GPU
  double out_bytes_per_s = 0;
  bool upper_bound = false;
};

struct Traffic {
  std::optional<double> hbm_bytes_per_s;  // reads and writes together
  std::optional<double> hbm_pct_of_peak;
  // The load that AMD's firmware reports for the memory. It is not a share of the bandwidth.
  std::optional<double> memory_busy_pct;
  std::string memory_unknown;  // why none of the three is known
  std::optional<PcieTraffic> pcie;
  std::string pcie_unknown;
};

// Its texts are whatever the process chose.
struct Process {
  std::int64_t pid = 0;
  std::string name;     // empty if it cannot be seen from here
  std::string command;  // likewise
  std::optional<double> memory_bytes;
  std::optional<double> estimated_share_pct;  // of the GPU's memory traffic
};

struct Reading {
  Gpu gpu;
  Traffic traffic;
  std::vector<Process> processes;  // the largest share first
};

}  // namespace memroof::monitor
