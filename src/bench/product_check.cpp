#include "bench/product_check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace memroof::bench {

std::vector<std::size_t> spread_over(std::size_t count, std::size_t wanted) {
  std::vector<std::size_t> picks(std::min(count, std::max<std::size_t>(wanted, 2)));
  for (std::size_t i = 1; i < picks.size(); ++i) picks[i] = i * (count - 1) / (picks.size() - 1);
  return picks;
}

double verify_product(Rig& rig, const GemmJob& job, const Pattern& activations,
                      const Pattern& weights, std::string_view what) {
  constexpr std::size_t elements_to_recompute = 1 << 20;  // of each input
  const std::size_t k = job.shape.k;
  const std::size_t n = job.shape.n;
  const auto row_of = [&](const Pattern& matrix, std::size_t row) {
    std::vector<double> values(k);
    for (std::size_t i = 0; i < k; ++i) values[i] = value_at(matrix, job.type, row * k + i);
    return values;
  };

  const Element output_type = product_type(job.type);
  const std::size_t row_bytes = n * bytes_of(output_type);
  std::vector<std::vector<double>> rows;
  std::vector<std::vector<std::byte>> outputs;
  const std::size_t row_count = job.shape.m > 64 ? 8 : 64;
  for (const std::size_t row :
       spread_over(job.shape.m, std::min(row_count, elements_to_recompute / k))) {
    rows.push_back(row_of(activations, row));
    outputs.push_back(rig.fetch(job.output.part(row * row_bytes, row_bytes)));
  }

  // Inputs are near 1, so each term's rounding errors add up as a random walk of k steps, and the
  // accumulator's drift (tensor cores truncate) grows at most with k times the sum's size.
  const double steps = std::sqrt(static_cast<double>(k));
  const double term_error = job.type == Element::tf32 ? rounding_error(Element::tf32) : 0;
  const double sum_error = job.type == Element::f8    ? 0x1p-17  // Hopper sums fp8 in fewer bits
                           : job.type == Element::f64 ? rounding_error(Element::f64)
                           : job.type == Element::i8  ? 0
                                                      : rounding_error(Element::f32);
  const double slack =
      16 * steps * term_error + 16 * sum_error * steps * (steps + job.shape.k / 64.0);

  for (const std::vector<std::byte>& output : outputs) {
    bool written = true;
    for (std::size_t column = 0; column < n; ++column)
      written = written && !std::isnan(value_at(output.data(), output_type, column));
    rig.verify(written, what);
  }

  double error_squares = 0;
  double reference_squares = 0;
  for (const std::size_t column : spread_over(n, elements_to_recompute / k)) {
    const std::vector<double> weight_row = row_of(weights, column);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double reference =
          std::inner_product(weight_row.begin(), weight_row.end(), rows[i].begin(), 0.0);
      const double error = value_at(outputs[i].data(), output_type, column) - reference;
      rig.verify(std::abs(error) <= slack + std::abs(reference) * rounding_error(output_type),
                 what);
      error_squares += error * error;
      reference_squares += reference * reference;
    }
  }
  return std::sqrt(error_squares / reference_squares);
}

}  // namespace memroof::bench
