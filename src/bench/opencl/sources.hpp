#pragma once

// What is built for each job that depends on the chip. Tests give the same to AMD's compiler.

#include <fmt/format.h>

#include <string>
#include <vector>

#include "bench/jobs.hpp"

namespace memroof::bench::opencl {

// Files under kernels/, in order, and the definitions that they are built with.
struct Source {
  std::vector<std::string> files;
  std::string definitions;

  auto operator<=>(const Source&) const = default;
};

inline constexpr int best_lanes = 64;
inline constexpr int best_rows = 2 * block_threads / best_lanes;

inline std::string type_name(Element type) {
  return type == Element::f64 ? "double" : type == Element::f32 ? "float" : "half";
}

inline std::string definitions_of(const MatrixInstruction& instruction) {
  std::string text = fmt::format("-DTYPE_{} -DOPERAND_BYTES={}", type_of(instruction.type).name,
                                 instruction.operand_bytes);
  if (instruction.builtin.empty()) return text;
  text += fmt::format(" -DMFMA=__builtin_amdgcn_mfma_{} -DOPERAND={} -DMODIFIERS=0",
                      instruction.builtin, instruction.operand);
  for (int modifier = 1; modifier < instruction.modifiers; ++modifier) text += ",0";
  return text;
}

inline Source matrix_source(const MatrixInstruction& instruction) {
  return {{"matrix.cl", "matrix_peak.cl"},
          fmt::format("{} -DCHAINS={} -DSCALE={}", definitions_of(instruction), matrix_chains,
                      instruction.scale)};
}

inline Source gemm_source(const MatrixInstruction& instruction, const GemmTile& tile) {
  return {{"matrix.cl", "gemm.cl"},
          fmt::format("{} -DTILE_M={} -DTILE_N={} -DTILE_K={} -DSTAGES={}",
                      definitions_of(instruction), tile.m, tile.n, tile.k, tile.stages)};
}

// Rows that are no whole number of vectors are misaligned, and take one element a work-item.
inline int vector_width(const LaplacianJob& job) {
  const int full_width = 16 / bytes_of(job.type);
  return job.grid.nx % full_width == 0 ? full_width : 1;
}

inline Source laplacian_source(const LaplacianJob& job, bool nontemporal) {
  const int width = vector_width(job);
  return {
      {"laplacian.cl"},
      fmt::format("-DREAL={0} -DVECTOR={0}{1} -DWIDTH={2} -DNX={3} -DNY={4} -DNZ={5} -DM={6} "
                  "-DBEST_LANES={7} -DBEST_ROWS={8} -DSLAB={9} -DNONTEMPORAL={10:d} -DDIES={11}",
                  type_name(job.type), width > 1 ? std::to_string(width) : "", width, job.grid.nx,
                  job.grid.ny, job.grid.nz, job.rows_per_thread, best_lanes, best_rows,
                  job.subdomain_rows, nontemporal, job.dies)};
}

}  // namespace memroof::bench::opencl
