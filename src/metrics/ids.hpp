#pragma once

// The metrics that analyses name. Each means the same on every chip (data/metrics/common.toml);
// where a chip cannot give one, its reading is unknown and says why.

#include <array>
#include <string_view>

namespace memroof::metrics::id {

// Bytes that a level was asked for. Evaluator::peak of a `*_bytes` total is the level's bandwidth.
inline constexpr std::string_view hbm_read_bytes = "hbm_read_bytes";
inline constexpr std::string_view hbm_write_bytes = "hbm_write_bytes";
inline constexpr std::string_view hbm_bytes = "hbm_bytes";
inline constexpr std::string_view l2_read_bytes = "l2_read_bytes";
inline constexpr std::string_view l2_write_bytes = "l2_write_bytes";
inline constexpr std::string_view l2_bytes = "l2_bytes";
inline constexpr std::string_view l1_read_bytes = "l1_read_bytes";
inline constexpr std::string_view l1_write_bytes = "l1_write_bytes";
inline constexpr std::string_view l1_bytes = "l1_bytes";
inline constexpr std::string_view lds_read_bytes = "lds_read_bytes";
inline constexpr std::string_view lds_write_bytes = "lds_write_bytes";
inline constexpr std::string_view lds_bytes = "lds_bytes";

// A sum with a part missing is a lower bound (Reading::bound), and its caveats name the part.
inline constexpr std::string_view flops = "flops";
inline constexpr std::string_view matrix_flops = "matrix_flops";
inline constexpr std::string_view vector_fp64_flops = "vector_fp64_flops";
inline constexpr std::string_view vector_fp32_flops = "vector_fp32_flops";
inline constexpr std::string_view vector_fp16_flops = "vector_fp16_flops";
// One for each pipe and type. Evaluator::peak of each is its compute ceiling.
inline constexpr std::array<std::string_view, 10> typed_flops = {
    vector_fp64_flops,   vector_fp32_flops,   vector_fp16_flops,   "matrix_fp64_flops",
    "matrix_fp32_flops", "matrix_tf32_flops", "matrix_fp16_flops", "matrix_bf16_flops",
    "matrix_fp8_flops",  "matrix_fp4_flops"};

// Bytes fetched for each thread's access. No access is wider than 16, so more proves waste.
inline constexpr std::string_view load_bytes_per_lane = "load_bytes_per_lane";
inline constexpr std::string_view store_bytes_per_lane = "store_bytes_per_lane";
inline constexpr std::string_view load_used_pct = "load_used_pct";  // of the bytes fetched
inline constexpr std::string_view store_used_pct = "store_used_pct";
inline constexpr std::string_view lds_conflict_pct = "lds_conflict_pct";  // of LDS cycles
inline constexpr std::string_view lds_busy_pct = "lds_busy_pct";
inline constexpr std::string_view spill_bytes = "spill_bytes";

inline constexpr std::string_view occupancy_pct = "occupancy_pct";      // of a busy unit's slots
inline constexpr std::string_view memory_wait_pct = "memory_wait_pct";  // of wave time

// Shares of the whole chip's cycles, at the clock that it really ran at where that is counted.
inline constexpr std::string_view matrix_busy_pct = "matrix_busy_pct";
inline constexpr std::string_view fp64_busy_pct = "fp64_busy_pct";
inline constexpr std::string_view fma_busy_pct = "fma_busy_pct";
inline constexpr std::string_view issue_pct = "issue_pct";
inline constexpr std::string_view clock_cycles = "clock_cycles";

// NVIDIA's own shares of peak, which some files hold in place of byte counts.
inline constexpr std::string_view hbm_busy_pct = "hbm_busy_pct";
inline constexpr std::string_view l2_busy_pct = "l2_busy_pct";
inline constexpr std::string_view l1_busy_pct = "l1_busy_pct";
inline constexpr std::string_view compute_busy_pct = "compute_busy_pct";
inline constexpr std::string_view memory_busy_pct = "memory_busy_pct";

// What tells the causes of an inverted order apart.
inline constexpr std::string_view scalar_l2_bytes = "scalar_l2_bytes";  // with instruction fetches
inline constexpr std::string_view l2_foreign_requests_pct = "l2_foreign_requests_pct";
// The most that one read request to L2 can fetch, over the size of the request.
inline constexpr std::string_view l2_fill_per_request = "l2_fill_per_request";

inline constexpr std::string_view pcie_read_bytes = "pcie_read_bytes";
inline constexpr std::string_view pcie_write_bytes = "pcie_write_bytes";

}  // namespace memroof::metrics::id
