// Arithmetic peaks: chains of fused multiply-adds, and the vendor library's large GEMM.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/ceilings/measure.hpp"
#include "bench/product_check.hpp"

namespace memroof::bench::ceilings {
namespace {

double fma_step(double x, Element type) {
  if (type == Element::f64) return std::fma(x, x, fma_constant);
  if (type == Element::f32) {
    const auto narrow = static_cast<float>(x);
    return std::fma(narrow, narrow, static_cast<float>(fma_constant));
  }
  // A double holds the exact result for fp16, which is then rounded once.
  int exponent = 0;
  const double fraction = std::frexp(x * x + fma_constant, &exponent);
  return std::ldexp(std::nearbyint(fraction / rounding_error(type)) * rounding_error(type),
                    exponent);
}

devices::Figure vector_peak(Rig& rig, Element type) {
  const int blocks_per_unit = rig.info().is_gpu ? 32 : 1;
  const std::size_t bytes = std::size_t{fma_bytes_per_thread} * block_threads * blocks_per_unit *
                            rig.info().compute_units;
  const std::size_t elements = bytes / bytes_of(type);
  const Pattern values = random_values(type, 3);
  FmaJob job{type, rig.filled(bytes, values), rig.filled(bytes, poison), 8 * fma_unroll};
  const auto launch = [&] { rig.device().launch(job); };
  const double growth = rig.figure_seconds() / 8 / rig.trial_seconds(launch);
  job.steps *= static_cast<int>(std::clamp(growth, 1.0, 256.0));

  launch();
  const auto output = rig.fetch(job.output);
  for (const std::size_t index : spread_over(elements, 32)) {
    double x = value_at(values, type, index) / 2;
    for (int step = 0; step < job.steps; ++step) x = fma_step(x, type);
    rig.verify(value_at(output.data(), type, index) == x,
               fmt::format("the {} multiply-add kernel", type_of(type).name));
  }
  return rig.rate(2.0 * static_cast<double>(elements) * job.steps, launch);
}

devices::Figure matrix_peak(Rig& rig, Element type) {
  const int side = type == Element::f64 ? 4096 : 8192;
  const std::size_t elements = std::size_t{1} * side * side;
  const std::size_t input_bytes = elements * bytes_of(type);
  const Pattern left = random_values(type, 4);
  const Pattern right = random_values(type, 5);
  const GemmJob job{type,
                    {side, side, side},
                    rig.filled(input_bytes, left),
                    rig.filled(input_bytes, right),
                    rig.filled(elements * bytes_of(product_type(type)), poison)};
  const auto launch = [&] { rig.device().launch_in_library(job); };
  launch();
  verify_product(rig, job, left, right, fmt::format("the library's {} GEMM", type_of(type).name));
  return rig.rate(2.0 * static_cast<double>(elements) * side, launch);
}

}  // namespace

void measure_compute(Rig& rig, devices::Ceilings& ceilings) {
  using enum Element;
  for (const Element type : {f64, f32, f16}) {
    const std::string name(type_of(type).name);
    if ((type == f64 && !rig.info().has_fp64) || (type == f16 && !rig.info().has_fp16)) {
      ceilings.unknown["compute.vector." + name] = "the driver offers no arithmetic of this type";
    } else {
      ceilings.compute.push_back({name, devices::Pipe::vector, vector_peak(rig, type)});
    }
  }
  constexpr std::size_t matrix_room_bytes = 1 << 30;
  for (const Element type : {f64, tf32, f16, bf16, f8, i8}) {
    const std::string name(type_of(type).name);
    if (const auto obstacle = rig.device().library_obstacle(type)) {
      ceilings.unknown["compute.matrix." + name] = *obstacle;
    } else if (rig.device().free_bytes() < matrix_room_bytes) {
      ceilings.unknown["compute.matrix." + name] = "under 1 GiB of device memory is free";
    } else {
      ceilings.compute.push_back({name, devices::Pipe::matrix, matrix_peak(rig, type)});
    }
  }
}

}  // namespace memroof::bench::ceilings
