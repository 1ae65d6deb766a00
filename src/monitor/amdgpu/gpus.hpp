#pragma once

// Live readings of AMD GPUs, from the amdgpu driver's files.

#include <filesystem>
#include <vector>

#include "monitor/probe.hpp"

namespace memroof::monitor::amdgpu {

// The amdgpu driver's GPUs in the order of their PCI addresses, read from the sysfs tree at
// `sysfs`. It counts no memory traffic there: it has a load figure, and counts of PCIe packets.
std::vector<Probe> find_gpus(const std::filesystem::path& sysfs);

}  // namespace memroof::monitor::amdgpu
