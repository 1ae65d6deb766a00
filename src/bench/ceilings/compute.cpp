// Arithmetic peaks: chains of fused multiply-adds, and a library's large GEMM or matrix
// instructions.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/ceilings/measure.hpp"
#include "bench/product_check.hpp"

namespace memroof::bench::ceilings {
namespace {

constexpr std::size_t matrix_sums = 256;

Element sum_type_of(Element type) {
  if (type == Element::i8) return Element::i32;
  return type == Element::f64 ? type : Element::f32;
}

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

// One wave's sums against float64. Lane 16 g + i holds the g-th quarter of row i.
void verify_wave(Rig& rig, const MatrixJob& job, const Pattern& values, std::size_t wave) {
  const Element type = job.instruction.type;
  const Element sum_type = sum_type_of(type);
  const std::size_t terms = job.instruction.depth() / 4;
  const std::size_t sum_bytes = matrix_sums * bytes_of(sum_type);
  const auto sums = rig.fetch(job.output.part(wave * sum_bytes, sum_bytes));
  const auto operand = [&](std::size_t matrix, std::size_t row, std::size_t k) {
    const std::size_t lane = 16 * (k / terms) + row;
    return value_at(values, type, ((2 * wave + matrix) * wave_lanes + lane) * terms + k % terms);
  };
  // The units may cut their inputs short, and round each addition towards zero.
  const double input_error = type == Element::tf32 || type == Element::f8 ? 0x1p-8 : 0;
  const double error = input_error + 4.0 * (job.steps + 64) * 4 * rounding_error(sum_type);
  for (std::size_t index = 0; index < matrix_sums; ++index) {
    double sum = 0;
    double size = 0;
    for (std::size_t k = 0; k < 4 * terms; ++k) {
      const double term =
          matrix_chains * job.steps * operand(0, index / 16, k) * operand(1, index % 16, k);
      sum += term;
      size += std::abs(term);
    }
    double difference = value_at(sums.data(), sum_type, index) - sum;
    if (type == Element::i8) difference = std::fmod(difference, 0x1p32);  // its sums wrap
    rig.verify(std::abs(difference) <= error * (size + matrix_chains),
               fmt::format("the {} matrix instruction", type_of(type).name));
  }
}

}  // namespace

devices::Figure instruction_peak(Rig& rig, const MatrixInstruction& instruction) {
  const int blocks = (rig.info().is_gpu ? 32 : 1) * rig.info().compute_units;
  const std::size_t waves = std::size_t{block_threads / wave_lanes} * blocks;
  const Pattern values = random_values(instruction.type, 6);
  MatrixJob job{instruction, rig.filled(waves * 2 * wave_lanes * instruction.operand_bytes, values),
                rig.filled(waves * matrix_sums * bytes_of(sum_type_of(instruction.type)), poison),
                blocks, 32};
  const auto launch = [&] { rig.device().launch(job); };
  const double growth = rig.figure_seconds() / 8 / rig.trial_seconds(launch);
  job.steps *= static_cast<int>(std::clamp(growth, 1.0, 128.0));

  launch();
  for (const std::size_t wave : spread_over(waves, 4)) verify_wave(rig, job, values, wave);
  return rig.rate(2.0 * static_cast<double>(waves * matrix_sums) * instruction.depth() *
                      matrix_chains * job.steps,
                  launch);
}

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
  for (const Element type : {f64, f32, tf32, f16, bf16, f8, i8}) {
    const std::string name(type_of(type).name);
    const MatrixInstruction instruction = matrix_instruction(rig.info().arch, type);
    if (!instruction.builtin.empty()) {
      ceilings.compute.push_back({name, devices::Pipe::matrix, instruction_peak(rig, instruction)});
    } else if (type == f32) {
      continue;  // only CDNA has matrix units of this type
    } else if (!matrix_instruction(rig.info().arch, f16).builtin.empty()) {
      ceilings.unknown["compute.matrix." + name] = "the chip has no matrix units of this type";
    } else if (const auto obstacle = rig.device().library_obstacle(type)) {
      ceilings.unknown["compute.matrix." + name] = *obstacle;
    } else if (rig.device().free_bytes() < matrix_room_bytes) {
      ceilings.unknown["compute.matrix." + name] = "under 1 GiB of device memory is free";
    } else {
      ceilings.compute.push_back({name, devices::Pipe::matrix, matrix_peak(rig, type)});
    }
  }
}

}  // namespace memroof::bench::ceilings
