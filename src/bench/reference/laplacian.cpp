#include "bench/reference/laplacian.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/ceilings/measure.hpp"
#include "bench/ceilings/streams.hpp"
#include "bench/product_check.hpp"
#include "support/error.hpp"

namespace memroof::bench::reference {
namespace {

constexpr int subdomain_granule_rows = 16;

int quotient_up(int count, int each) { return (count - 1) / each + 1; }

double points_of(const Grid& grid, int margin = 0) {
  return 1.0 * (grid.nx - margin) * (grid.ny - margin) * (grid.nz - margin);
}

void require_possible(Rig& rig, const LaplacianRequest& request) {
  const auto [nx, ny, nz] = request.grid;
  if (std::min({nx, ny, nz}) < 3) {
    throw support::UserError("a grid needs at least 3 points along each axis to have an interior");
  }
  if (request.type == Element::f64 && !rig.info().has_fp64) {
    throw support::UserError(rig.info().name + " has no FP64; use --type f32");
  }
  const double bytes = points_of(request.grid) * bytes_of(request.type);
  rig.require_room(fmt::format("a {} x {} x {} grid", nx, ny, nz), {bytes, bytes});
  if (1.0 * ny * std::max(nx, nz) > 1 << 30) {
    throw support::UserError("nx x ny and ny x nz may each be at most 2^30; choose a smaller size");
  }
}

class Ladder {
 public:
  Ladder(Rig& rig, const LaplacianRequest& request)
      : rig_(rig), values_(random_values(request.type, 9)), rungs_(request.rungs) {
    require_possible(rig, request);
    const Grid& grid = request.grid;
    const std::size_t row_bytes = std::size_t{1} * grid.nx * bytes_of(request.type);
    const int subdomains = request.subdomains.value_or(
        static_cast<int>(1 + (row_bytes * grid.ny - 1) / rig.info().plane_bytes));
    const int rows = subdomain_granule_rows *
                     quotient_up(quotient_up(grid.ny - 2, subdomains), subdomain_granule_rows);
    // The padding lets the read kernel take a checksum of the whole output.
    const std::size_t bytes = row_bytes * grid.ny * grid.nz;
    padded_output_ =
        rig.device().allocate((bytes / stream_granule_bytes + 1) * stream_granule_bytes);
    job_ = {Rung::plain,
            request.type,
            grid,
            request.rows_per_thread,
            rows,
            rig.filled(bytes, values_),
            padded_output_.part(0, bytes),
            rig.info().dies};
    for (std::size_t rung = 0; request.rungs.empty() && rung < rung_names.size(); ++rung) {
      rungs_.push_back(static_cast<Rung>(rung));
    }
  }

  [[nodiscard]] const std::vector<Rung>& rungs() const { return rungs_; }
  [[nodiscard]] int subdomains() const {
    return quotient_up(job_.grid.ny - 2, job_.subdomain_rows);
  }

  void sweep(Rung rung) {
    job_.rung = rung;
    rig_.device().launch(job_);
  }

  // Checks rows against the host, and the whole output against the plain kernel's.
  double verify(Rung rung) {
    if (!plain_checksum_) plain_checksum_ = checksum_after(Rung::plain);
    const std::string kernel = fmt::format("laplacian_{}", name_of(rung));
    rig_.verify(checksum_after(rung) == *plain_checksum_, kernel);

    constexpr double points_to_recompute = 3e5;
    const Grid& grid = job_.grid;
    const auto rows = static_cast<std::size_t>(points_to_recompute / grid.nx);
    const auto planes = spread_over(grid.nz, std::max<std::size_t>(8, rows / grid.ny));
    Squares squares;
    for (const std::size_t z : planes) {
      for (const std::size_t y :
           spread_over(grid.ny, std::max<std::size_t>(4, rows / planes.size()))) {
        rig_.verify(row_is_right(y, z, squares), kernel);
      }
    }
    return std::sqrt(squares.error / squares.reference);
  }

 private:
  struct Squares {
    double error = 0;
    double reference = 0;
  };

  std::uint32_t checksum_after(Rung rung) {
    rig_.device().fill(padded_output_, poison);
    sweep(rung);
    return rig_.checksum([&](const Memory& cell) {
      rig_.device().launch(StreamJob{mixes.front(), stream_shapes.front(), padded_output_.bytes,
                                     padded_output_, padded_output_, cell, true});
    });
  }

  bool row_is_right(std::size_t y, std::size_t z, Squares& squares) {
    const auto [nx, ny, nz] = job_.grid;
    const std::size_t plane = std::size_t{1} * nx * ny;
    const std::size_t first = z * plane + y * nx;
    const std::size_t element_bytes = bytes_of(job_.type);
    const auto row = rig_.fetch(job_.output.part(first * element_bytes, nx * element_bytes));
    const bool on_face = y == 0 || z == 0 || y == ny - 1U || z == nz - 1U;
    for (int x = 0; x < nx; ++x) {
      const double value = value_at(row.data(), job_.type, x);
      if (on_face || x == 0 || x == nx - 1) {
        if (!std::isnan(value)) return false;  // a face must keep its poison
        continue;
      }
      double reference = 0;
      double largest = 0;
      const auto add_axis = [&](std::size_t stride, int points) {
        const auto u = [&](std::size_t index) { return value_at(values_, job_.type, index); };
        const double weight = std::pow(points - 1.0, 2);
        reference += weight * (u(first + x - stride) - 2 * u(first + x) + u(first + x + stride));
        largest += weight * 8;
      };
      add_axis(1, nx);
      add_axis(nx, ny);
      add_axis(plane, nz);
      if (!(std::abs(value - reference) <= 8 * largest * rounding_error(job_.type))) return false;
      squares.error += std::pow(value - reference, 2);
      squares.reference += reference * reference;
    }
    return true;
  }

  Rig& rig_;
  Pattern values_;
  std::vector<Rung> rungs_;
  Memory padded_output_;
  LaplacianJob job_{};
  std::optional<std::uint32_t> plain_checksum_;
};

void climb(Rig& rig, const LaplacianRequest& request, LaplacianResult& result) {
  Ladder ladder(rig, request);
  result.subdomains = ladder.subdomains();
  const double needed_bytes = result.needed_read_bytes + result.needed_write_bytes;
  for (const Rung rung : ladder.rungs()) {
    const double error = ladder.verify(rung);
    // A small grid is swept many times in a sample, or the launch would be what is timed.
    const int sweeps =
        static_cast<int>(std::clamp(1e9 / needed_bytes, 1.0, rig.info().is_gpu ? 64.0 : 1.0));
    const devices::Figure rate = rig.rate(sweeps * needed_bytes, [&] {
      for (int sweep = 0; sweep < sweeps; ++sweep) ladder.sweep(rung);
    });
    result.rungs.push_back({rung, 1e9 * needed_bytes / rate.value, rate, error,
                            rung == Rung::subdomains ? result.subdomains : 1});
  }
}

}  // namespace

LaplacianResult run_laplacian(Rig& rig, const LaplacianRequest& request) {
  const Grid& grid = request.grid;
  const int element_bytes = bytes_of(request.type);
  const double edges_and_corners =
      4.0 * grid.nx + 4.0 * grid.ny + 4.0 * grid.nz - 16;  // never read
  LaplacianResult result{rig.info(), grid, request.type, request.rows_per_thread};
  result.needed_read_bytes = (points_of(grid) - edges_and_corners) * element_bytes;
  result.needed_write_bytes = points_of(grid, 2) * element_bytes;
  result.fits_in_cache = result.needed_read_bytes < 2 * static_cast<double>(rig.info().cache_bytes);
  climb(rig, request, result);

  const std::size_t buffer_bytes = ceilings::default_buffer_bytes(rig);
  if (result.fits_in_cache) {
    result.why_no_copy = "the grid may stay in cache, so the memory may not limit it";
  } else if (!ceilings::outgrows_caches(rig.info(), buffer_bytes)) {
    result.why_no_copy = "too little device memory is free to measure it";
  } else {
    const Mix& copy = *std::ranges::find(mixes, "copy", &Mix::name);
    result.copy_bytes_per_s =
        ceilings::Streams(rig, buffer_bytes).measure(copy, buffer_bytes).bytes_per_s;
    for (RungResult& rung : result.rungs) {
      rung.pct_of_copy = 100 * rung.effective_bytes_per_s.value / result.copy_bytes_per_s->value;
    }
  }
  return result;
}

void launch_laplacian(Rig& rig, const LaplacianRequest& request) {
  // Enough sweeps for a sampler to see, and to drown the writes left over from the rung before.
  const double grid_bytes = points_of(request.grid) * bytes_of(request.type);
  const int sweeps = static_cast<int>(std::clamp(3e10 / grid_bytes, 4.0, 32.0));
  Ladder ladder(rig, request);
  for (const Rung rung : ladder.rungs()) {
    for (int sweep = 0; sweep < sweeps; ++sweep) ladder.sweep(rung);
    rig.device().finish();
  }
}

}  // namespace memroof::bench::reference
