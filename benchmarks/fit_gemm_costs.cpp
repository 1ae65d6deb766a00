// Fits the costs in src/model/gemm/kernel_costs.cpp to the times that reference_sweep measured, and
// judges each shape with costs that were fitted to the other shapes alone.
//
//   fit_gemm_costs CEILINGS TIMES

#include <Eigen/Cholesky>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <iostream>
#include <span>
#include <vector>

#include "devices/ceilings_file.hpp"
#include "model/gemm/prediction.hpp"

namespace memroof::model {
namespace {

using Eigen::ArrayXd;

struct Fitted {
  const char* name;
  double KernelCosts::* cost;
};

constexpr std::array<Fitted, 15> fitted{{
    {"unit_bytes_per_cycle", &KernelCosts::unit_bytes_per_cycle},
    {"l2_bytes_per_cycle", &KernelCosts::l2_bytes_per_cycle},
    {"iteration_cycles", &KernelCosts::iteration_cycles},
    {"load_cycles", &KernelCosts::load_cycles},
    {"narrow_tile_slowdown", &KernelCosts::narrow_tile_slowdown},
    {"padding_row_loads", &KernelCosts::padding_row_loads},
    {"row_change_bytes", &KernelCosts::row_change_bytes},
    {"workgroup_cycles", &KernelCosts::workgroup_cycles},
    {"meeting_cycles", &KernelCosts::meeting_cycles},
    {"regrouping_cycles", &KernelCosts::regrouping_cycles},
    {"launch_cycles", &KernelCosts::launch_cycles},
    {"launch_hiding_cycles", &KernelCosts::launch_hiding_cycles},
    {"crowding_cycles", &KernelCosts::crowding_cycles},
    {"idle_unit_penalty", &KernelCosts::idle_unit_penalty},
    {"uneven_load_penalty", &KernelCosts::uneven_load_penalty},
}};

// No fit starts from the built-in costs, which have seen every shape.
KernelCosts first_guess(const Machine& machine) {
  KernelCosts costs = kernel_costs(machine);
  constexpr std::array<double, fitted.size()> guesses{100,  30,   300,  500,  4,    2,   10, 2000,
                                                      1000, 1000, 5000, 5000, 2000, 0.1, 0.1};
  for (std::size_t i = 0; i < fitted.size(); ++i) costs.*fitted.at(i).cost = guesses.at(i);
  return costs;
}

struct MeasuredShape {
  Gemm gemm;
  std::vector<Tiling> tilings;
  std::vector<double> times_ns;

  [[nodiscard]] ArrayXd measured_ns() const {
    return ArrayXd::Map(times_ns.data(), std::ssize(times_ns));
  }

  [[nodiscard]] ArrayXd predicted_ns(const Machine& machine, const KernelCosts& costs) const {
    const GemmModel model(gemm, machine, costs);
    ArrayXd times(tilings.size());
    std::ranges::transform(tilings, times.data(),
                           [&](const Tiling& tiling) { return model.predict(tiling).time_ns; });
    return times;
  }
};

std::vector<MeasuredShape> read_shapes(const char* path) {
  std::ifstream rows(path);
  const DataType half = data_type("f16");
  Gemm gemm{0, 0, 0, half, half, half};
  Tiling tile;
  std::vector<MeasuredShape> shapes;
  for (double time_ns = 0; rows >> gemm.m >> gemm.n >> gemm.k >> tile.m >> tile.n >> tile.k >>
                           tile.stages >> tile.split_k >> time_ns;) {
    const auto same = [&](const Gemm& g) {
      return g.m == gemm.m && g.n == gemm.n && g.k == gemm.k;
    };
    if (shapes.empty() || !same(shapes.back().gemm)) shapes.push_back({gemm});
    shapes.back().tilings.push_back(tile);
    shapes.back().times_ns.push_back(time_ns);
  }
  if (!rows.eof() || shapes.size() < 2) {
    throw std::runtime_error(fmt::format("{} does not hold the times of two shapes", path));
  }
  return shapes;
}

// 1 for the fastest, and a half at 15% behind it.
ArrayXd nearness_to_best(const ArrayXd& times) {
  return (1 + ((times / times.minCoeff() - 1) / 0.15).square()).inverse();
}

// Ranking is the aim. So tilings that are fast, or predicted to be, count most, and an error that
// all of a shape's tilings share counts less.
ArrayXd weighted_errors(const ArrayXd& predicted, const ArrayXd& measured) {
  const ArrayXd errors = (predicted / measured).log();
  const ArrayXd fast = nearness_to_best(measured);
  const double shared = (errors * fast).sum() / fast.sum();
  return (errors - 0.6 * shared) * (fast.max(nearness_to_best(predicted)) + 0.08);
}

// Damped Gauss-Newton steps in the costs' logarithms. Errors above 3% count only linearly.
KernelCosts fit(const Machine& machine, std::span<const MeasuredShape> shapes) {
  constexpr double nudge = 0.01;
  KernelCosts costs = first_guess(machine);
  for (int step = 0; step < 20; ++step) {
    Eigen::MatrixXd normal = 0.01 * Eigen::MatrixXd::Identity(fitted.size(), fitted.size());
    Eigen::VectorXd gradient = Eigen::VectorXd::Zero(fitted.size());
    for (const MeasuredShape& shape : shapes) {
      const auto errors_with = [&](const KernelCosts& tried) {
        return weighted_errors(shape.predicted_ns(machine, tried), shape.measured_ns());
      };
      const ArrayXd errors = errors_with(costs);
      const ArrayXd weights = (1 + (errors / 0.03).square()).pow(-0.25);
      Eigen::MatrixXd slopes(errors.size(), fitted.size());
      for (Eigen::Index i = 0; const Fitted& each : fitted) {
        KernelCosts nudged = costs;
        nudged.*each.cost *= std::exp(nudge);
        slopes.col(i++) = weights * (errors_with(nudged) - errors) / nudge;
      }
      normal += slopes.transpose().lazyProduct(slopes);
      gradient += slopes.transpose().lazyProduct((weights * errors).matrix());
    }
    const Eigen::VectorXd change = normal.llt().solve(-gradient);
    for (Eigen::Index i = 0; const Fitted& each : fitted) {
      costs.*each.cost *= std::exp(std::clamp(change(i++), -0.3, 0.3));
    }
  }
  return costs;
}

void cross_validate(const Machine& machine, const std::vector<MeasuredShape>& shapes) {
  std::vector<double> sizes;
  for (auto left_out = shapes.begin(); left_out != shapes.end(); ++left_out) {
    std::vector<MeasuredShape> others(shapes.begin(), left_out);
    others.insert(others.end(), left_out + 1, shapes.end());
    const ArrayXd predicted = left_out->predicted_ns(machine, fit(machine, others));
    const ArrayXd measured = left_out->measured_ns();
    const ArrayXd errors_pct = 100 * (predicted / measured - 1);
    Eigen::Index top = 0;
    predicted.minCoeff(&top);
    const Gemm& gemm = left_out->gemm;
    fmt::print(
        "{:2} x {:5} x {:5}: top tile {:4.1f}% behind the best; errors {:+.0f}% to {:+.0f}%\n",
        gemm.m, gemm.n, gemm.k, 100 * (measured(top) / measured.minCoeff() - 1),
        errors_pct.minCoeff(), errors_pct.maxCoeff());
    for (const double error : errors_pct) sizes.push_back(std::abs(error));
  }
  std::ranges::sort(sizes);
  fmt::print("{} pairs: median error {:.1f}%, 90th percentile {:.1f}%\n", sizes.size(),
             sizes[sizes.size() / 2], sizes[sizes.size() * 9 / 10]);
}

void fit_and_judge(const char* ceilings_path, const char* times_path) {
  const devices::Ceilings ceilings = devices::load_ceilings(ceilings_path);
  const Machine machine(devices::resolve({.name = ceilings.device_name}), ceilings);
  const std::vector<MeasuredShape> shapes = read_shapes(times_path);
  const KernelCosts costs = fit(machine, shapes);
  for (const Fitted& each : fitted) fmt::print(".{} = {:.4g},\n", each.name, costs.*each.cost);
  cross_validate(machine, shapes);
}

}  // namespace
}  // namespace memroof::model

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::runtime_error("usage: fit_gemm_costs CEILINGS TIMES");
    memroof::model::fit_and_judge(argv[1], argv[2]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
