#pragma once

#include <array>

// The keys of a device's numeric properties, as sources report them and as formulas name them.
namespace memroof::devices::property {

inline constexpr const char* compute_units = "compute_units";  // CUs or SMs
inline constexpr const char* clock_hz = "clock_hz";            // the top shader clock
inline constexpr const char* memory_clock_hz = "memory_clock_hz";
inline constexpr const char* memory_bus_bits = "memory_bus_bits";
inline constexpr const char* memory_channels = "memory_channels";  // AMD: of 32 bytes a clock
inline constexpr const char* memory_bytes = "memory_bytes";
inline constexpr const char* hbm_peak_bytes_per_s = "hbm_peak_bytes_per_s";
inline constexpr const char* l2_bytes = "l2_bytes";  // of the whole device
inline constexpr const char* l2_channels = "l2_channels";
inline constexpr const char* wave_size = "wave_size";
inline constexpr const char* waves_per_unit = "waves_per_unit";  // wave slots of one CU or SM
inline constexpr const char* shader_engines = "shader_engines";
inline constexpr const char* dies = "dies";        // XCDs in the profiled partition
inline constexpr const char* chip_id = "chip_id";  // the PCI device id
inline constexpr const char* scalar_caches = "scalar_caches";
inline constexpr const char* memory_partitions = "memory_partitions";  // the n of NPSn
// How many channels the counters were read from. Some files sum them over the dies first.
inline constexpr const char* counted_l2_channels = "counted_l2_channels";

// Only datasheets give these.
inline constexpr const char* units_per_die = "units_per_die";
inline constexpr const char* l2_channels_per_die = "l2_channels_per_die";
inline constexpr const char* memory_transfers_per_clock = "memory_transfers_per_clock";  // else 2
inline constexpr const char* l2_clock_hz = "l2_clock_hz";
inline constexpr const char* infinity_cache_bytes = "infinity_cache_bytes";
inline constexpr const char* host_link_bytes_per_s = "host_link_bytes_per_s";  // one direction
inline constexpr const char* peer_link_bytes_per_s = "peer_link_bytes_per_s";  // one direction
// Dense tensor rates, where they do not follow from the top clock.
inline constexpr const char* matrix_tf32_flops_per_s = "matrix_tf32_flops_per_s";
inline constexpr const char* matrix_fp16_flops_per_s = "matrix_fp16_flops_per_s";
inline constexpr const char* matrix_fp8_flops_per_s = "matrix_fp8_flops_per_s";
inline constexpr const char* matrix_fp4_flops_per_s = "matrix_fp4_flops_per_s";
// One CU or SM, for the models.
inline constexpr const char* unit_l1_bytes = "unit_l1_bytes";
inline constexpr const char* unit_lds_bytes = "unit_lds_bytes";
inline constexpr const char* unit_register_bytes = "unit_register_bytes";
// Dense, on the matrix units.
inline constexpr const char* unit_fp16_flops_per_cycle = "unit_fp16_flops_per_cycle";
inline constexpr const char* unit_copy_engines = "unit_copy_engines";  // NVIDIA's TMA

inline constexpr std::array all = {compute_units,
                                   clock_hz,
                                   memory_clock_hz,
                                   memory_bus_bits,
                                   memory_channels,
                                   memory_bytes,
                                   hbm_peak_bytes_per_s,
                                   l2_bytes,
                                   l2_channels,
                                   wave_size,
                                   waves_per_unit,
                                   shader_engines,
                                   dies,
                                   chip_id,
                                   scalar_caches,
                                   memory_partitions,
                                   counted_l2_channels,
                                   units_per_die,
                                   l2_channels_per_die,
                                   memory_transfers_per_clock,
                                   l2_clock_hz,
                                   infinity_cache_bytes,
                                   host_link_bytes_per_s,
                                   peer_link_bytes_per_s,
                                   matrix_tf32_flops_per_s,
                                   matrix_fp16_flops_per_s,
                                   matrix_fp8_flops_per_s,
                                   matrix_fp4_flops_per_s,
                                   unit_l1_bytes,
                                   unit_lds_bytes,
                                   unit_register_bytes,
                                   unit_fp16_flops_per_cycle,
                                   unit_copy_engines};

}  // namespace memroof::devices::property
