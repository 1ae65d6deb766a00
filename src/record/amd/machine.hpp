#pragma once

// What this machine has of AMD's, found without loading any of ROCm.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace memroof::record::amd {

struct Gpu {
  std::string arch;  // "gfx942"
  std::uint64_t compute_units = 0;
};

inline constexpr const char* kfd_nodes = "/sys/class/kfd/kfd/topology/nodes";

// The GPUs that the kernel's compute driver lets this process see.
std::vector<Gpu> find_gpus(const std::filesystem::path& nodes = kfd_nodes);

// On PATH, else in $ROCM_PATH/bin, else in /opt/rocm/bin.
std::optional<std::filesystem::path> find_rocprofv3();

}  // namespace memroof::record::amd
