#include "model/gemm/gemm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/extents.hpp"
#include "support/error.hpp"

namespace memroof::model {
namespace {

double matrix_bytes(std::int64_t rows, std::int64_t columns, DataType type) {
  return std::ceil(static_cast<double>(rows) * static_cast<double>(columns) * type.bytes());
}

}  // namespace

double Gemm::read_bytes() const {
  return static_cast<double>(batch) *
         (matrix_bytes(m, k, activations) + matrix_bytes(k, n, weights));
}

double Gemm::write_bytes() const { return static_cast<double>(batch) * matrix_bytes(m, n, output); }

double Gemm::flops() const {
  return 2 * static_cast<double>(batch) * static_cast<double>(m) * static_cast<double>(n) *
         static_cast<double>(k);
}

void check(const Gemm& gemm) {
  const std::string name = fmt::format("a GEMM of {} x {} x {}", gemm.m, gemm.n, gemm.k);
  if (std::min({gemm.m, gemm.n, gemm.k, gemm.batch}) < 1) {
    throw support::UserError(name + " is empty: M, N, K and any batch must be above zero.");
  }
  if (gemm.read_bytes() + gemm.write_bytes() > most_bytes) {
    throw support::UserError(name + " is too large: its matrices would pass 2^53 bytes.");
  }
}

TileTraffic traffic_of(const Gemm& gemm, const Tiling& tiling) {
  const auto count = [](std::int64_t whole, std::int64_t part) {
    return static_cast<double>(divided_up(whole, part));
  };
  const auto split = static_cast<double>(tiling.split_k);
  const auto a_reuse = static_cast<double>(tiling.a_reuse);
  const auto batch = static_cast<double>(gemm.batch);
  const double along_m = count(gemm.m, tiling.m);
  const double along_n = count(gemm.n, tiling.n * tiling.a_reuse);

  // Rows of a tile that lie beyond the matrix take room, but are not loaded.
  TileTraffic traffic{
      .a_tile_bytes = matrix_bytes(std::min(tiling.m, gemm.m), tiling.k, gemm.activations),
      .b_tile_bytes = matrix_bytes(tiling.k, std::min(tiling.n, gemm.n), gemm.weights),
      .workgroups = batch * along_m * along_n * split,
      .iterations = count(divided_up(gemm.k, tiling.k), tiling.split_k) * a_reuse,
      .unique_bytes = gemm.read_bytes() + gemm.write_bytes()};
  traffic.iteration_bytes = traffic.b_tile_bytes + traffic.a_tile_bytes / a_reuse;
  if (tiling.split_k > 1) {  // in fp32, written and read once
    traffic.partial_sum_bytes = 2 * split * batch * matrix_bytes(gemm.m, gemm.n, {"fp32", 32});
  }
  traffic.loaded_bytes = batch * (along_n * matrix_bytes(gemm.m, gemm.k, gemm.activations) +
                                  along_m * matrix_bytes(gemm.k, gemm.n, gemm.weights)) +
                         gemm.write_bytes() + traffic.partial_sum_bytes;
  return traffic;
}

}  // namespace memroof::model
