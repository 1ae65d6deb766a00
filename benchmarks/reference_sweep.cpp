// Runs the reference kernels of `memroof bench` over many cases in one process, which takes
// milliseconds for each where `memroof bench` takes a second. Each line of standard input is
//
//   gemm M N K TILE_M TILE_N TILE_K STAGES SPLIT_K    checked, and echoed with its nanoseconds
//   laplacian NX NY NZ BYTES RUNG SUBDOMAIN_ROWS      launched once, for a profiler to count

#include <algorithm>
#include <cmath>
#include <iostream>
#include <sstream>

#include "bench/open_backend.hpp"
#include "bench/product_check.hpp"

namespace memroof::bench {
namespace {

constexpr std::size_t pool_bytes = std::size_t{4} << 30;
constexpr int prefetch_bytes = 32 << 10;  // the first choice of `memroof bench gemm`

// One shape with a gigabyte of weights in rotation, as in `memroof bench gemm`.
class SweptGemm {
 public:
  SweptGemm(Rig& rig, const Memory& pool, const GemmShape& shape) : rig_(rig) {
    const auto bytes = [](int rows, int columns) { return std::size_t{2} * rows * columns; };
    const auto [m, n, k] = shape;
    GemmJob job{
        type, shape, rig.filled(bytes(m, k), activations_), {}, rig.filled(bytes(m, n), poison)};
    const std::size_t copies = ((std::size_t{1} << 30) - 1) / bytes(n, k) + 1;
    for (std::size_t copy = 0; copy < copies; ++copy) {
      job.weights = pool.part(copy * bytes(n, k), bytes(n, k));
      rig.device().fill(job.weights, weights_);
      jobs_.push_back(job);
    }
    scratch_ = rig.filled(17 * bytes(m, n), zeros);
  }

  [[nodiscard]] bool has(const GemmShape& shape) const {
    const GemmShape& own = jobs_.front().shape;
    return own.m == shape.m && own.n == shape.n && own.k == shape.k;
  }

  double nanoseconds(const GemmTile& tile) {
    Backend& device = rig_.device();
    device.fill(jobs_.front().output, poison);
    device.fill(scratch_, zeros);
    const std::size_t launches = std::max<std::size_t>(jobs_.size(), 4);
    std::vector<double> seconds = device.time(
        [&] {
          for (std::size_t turn = 0; turn < launches; ++turn)
            device.launch(jobs_[turn % jobs_.size()], tile, device.usable({}), scratch_);
        },
        3);
    check_output();
    std::ranges::sort(seconds);
    return 1e9 * seconds[1] / static_cast<double>(launches);
  }

 private:
  static constexpr Element type = Element::f16;

  // The first tile is checked against float64, and the others against the first.
  void check_output() {
    const GemmJob& job = jobs_.front();
    const std::vector<std::byte> output = rig_.fetch(job.output);
    if (checked_.empty()) {
      verify_product(rig_, job, activations_, weights_, "the skinny GEMM");
      checked_ = output;
    }
    for (const std::size_t at : spread_over(output.size() / 2, 2003)) {
      const double right = value_at(checked_.data(), type, at);
      const double error = std::abs(value_at(output.data(), type, at) - right);
      rig_.verify(error <= 0.1 + 0.004 * std::abs(right), "the skinny GEMM");
    }
  }

  Rig& rig_;
  Pattern activations_ = random_values(type, 10);
  Pattern weights_ = random_values(type, 11);
  std::vector<GemmJob> jobs_;
  Memory scratch_;
  std::vector<std::byte> checked_;
};

void sweep_laplacian(Rig& rig, const Memory& input, const Memory& output, std::istream& fields) {
  LaplacianJob job{.rows_per_thread = 8};
  std::size_t element_bytes = 0;
  std::string rung;
  fields >> job.grid.nx >> job.grid.ny >> job.grid.nz >> element_bytes >> rung >>
      job.subdomain_rows;
  const std::size_t bytes = element_bytes * job.grid.nx * job.grid.ny * job.grid.nz;
  const auto* named = std::ranges::find(rung_names, rung);
  if (!fields || bytes > pool_bytes || named == rung_names.end()) {
    throw std::runtime_error("a laplacian line is malformed, or its grid is over 4 GiB");
  }
  job.rung = static_cast<Rung>(named - rung_names.begin());
  job.type = element_bytes == 4 ? Element::f32 : Element::f64;
  job.input = input.part(0, bytes);
  job.output = output.part(0, bytes);
  rig.device().fill(job.input, random_values(job.type, 9));
  rig.device().launch(job);
  rig.device().finish();
}

void sweep() {
  Rig rig(open_backend("", 0), 0);
  const Memory input = rig.device().allocate(pool_bytes);
  const Memory output = rig.device().allocate(pool_bytes);
  std::optional<SweptGemm> gemm;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream fields(line);
    std::string kernel;
    fields >> kernel;
    if (kernel == "laplacian") {
      gemm.reset();
      sweep_laplacian(rig, input, output, fields);
      continue;
    }
    GemmShape shape{};
    GemmTile tile;
    fields >> shape.m >> shape.n >> shape.k >> tile.m >> tile.n >> tile.k >> tile.stages >>
        tile.split_k;
    if (!fields) throw std::runtime_error("cannot read: " + line);
    if (rig.device().lds_bytes_for(tile, rig.device().usable({})) > rig.info().lds_bytes) continue;
    if (tile.split_k > (shape.k - 1) / tile.k + 1) continue;
    tile.prefetch = (prefetch_bytes - 1) / (2 * tile.n * tile.k) + 1;
    if (!gemm || !gemm->has(shape)) gemm.emplace(rig, input, shape);
    const double time_ns = gemm->nanoseconds(tile);
    std::cout << line << ' ' << time_ns << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace memroof::bench

int main() {
  try {
    memroof::bench::sweep();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
