#pragma once

// The benchmarks that fill a ceilings file.

#include <cstddef>

#include "bench/rig.hpp"
#include "devices/ceilings.hpp"

// Each function fills its parts of the ceilings document. Those that take `buffer_bytes` use two
// buffers of that size, which also bounds the largest launch and working set.
namespace memroof::bench::ceilings {

inline constexpr std::size_t min_buffer_bytes = 1 << 20;
inline constexpr std::size_t max_buffer_bytes = std::size_t{16} << 30;

// 4 GiB on a GPU with room for it: a launch then lasts long enough to hide its ramp.
std::size_t default_buffer_bytes(Rig& rig);

// Whether data of this size must come from memory, and not from a cache.
bool outgrows_caches(const DeviceInfo& device, std::size_t bytes);

// A document that says what was measured and when, and holds no figure yet.
devices::Ceilings begin_document(const DeviceInfo& device);

void measure_hbm(Rig& rig, std::size_t buffer_bytes, devices::Ceilings& ceilings);
void measure_caches(Rig& rig, std::size_t buffer_bytes, devices::Ceilings& ceilings);
void measure_compute(Rig& rig, devices::Ceilings& ceilings);
void measure_latency(Rig& rig, std::size_t buffer_bytes, devices::Ceilings& ceilings);
void measure_transfers(Rig& rig, std::size_t buffer_bytes, devices::Ceilings& ceilings);

// Operations a second, from one instruction on operands that stay in registers.
devices::Figure instruction_peak(Rig& rig, const MatrixInstruction& instruction);

// The reason given for an HBM figure that a small buffer cannot yield.
std::string too_small_for_hbm(const DeviceInfo& device);

}  // namespace memroof::bench::ceilings
