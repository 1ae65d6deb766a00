#include "analysis/diff/noise.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace memroof::analysis::diff {
namespace {

constexpr double normal_quantile = 1.96;
constexpr double single_launch_share = 0.03;
constexpr double single_launch_least_ns = 500;

// Student's t at 97.5%. Past the table, the series is within 0.2%.
double t_quantile(std::size_t degrees_of_freedom) {
  constexpr std::array few{12.706, 4.303, 3.182, 2.776, 2.571, 2.447};
  if (degrees_of_freedom <= few.size()) return few.at(degrees_of_freedom - 1);
  const auto n = static_cast<double>(degrees_of_freedom);
  return normal_quantile + 2.372 / n + 2.823 / (n * n);
}

double error_of_mean(double sum_of_squares, std::size_t count) {
  const auto n = static_cast<double>(count);
  return t_quantile(count - 1) * std::sqrt(sum_of_squares / (n - 1) / n);
}

double sum_of(std::span<const float> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

Estimate independent_sum(const Estimate& a, const Estimate& b) {
  return {a.value + b.value, std::hypot(a.error, b.error), std::hypot(a.assumed, b.assumed)};
}

Estimate mean_time(std::span<const float> times_ns) {
  const double mean = sum_of(times_ns) / static_cast<double>(times_ns.size());
  if (times_ns.size() == 1) {
    return {.value = mean, .assumed = std::max(single_launch_share * mean, single_launch_least_ns)};
  }
  double sum_of_squares = 0;
  for (const double time_ns : times_ns) sum_of_squares += (time_ns - mean) * (time_ns - mean);
  return {mean, error_of_mean(sum_of_squares, times_ns.size())};
}

Estimate mean_step(std::span<const float> times_ns) {
  constexpr std::size_t stretches = 8;
  constexpr std::size_t fewest_in_stretch = 5;
  Estimate mean = mean_time(times_ns);
  const std::size_t count = times_ns.size();
  if (count < stretches * fewest_in_stretch) return mean;
  std::array<float, stretches> means_ns{};
  for (std::size_t i = 0; i < stretches; ++i) {
    const std::size_t first = count * i / stretches;
    const auto stretch = times_ns.subspan(first, count * (i + 1) / stretches - first);
    means_ns[i] = static_cast<float>(sum_of(stretch) / static_cast<double>(stretch.size()));
  }
  mean.error = mean_time(means_ns).error;
  return mean;
}

double cut_stall(std::vector<float>& times_ns) {
  constexpr std::size_t fewest_times = 5;
  constexpr float least_factor = 1.2F;
  constexpr float least_spreads = 3;
  if (times_ns.size() < fewest_times) return 0;
  float& longest = *std::ranges::max_element(times_ns);
  std::vector<float> others = times_ns;
  others.erase(others.begin() + (&longest - times_ns.data()));
  const float next = std::ranges::max(others);
  const auto median = others.begin() + std::ssize(others) / 2;
  std::ranges::nth_element(others, median);
  if (longest <= least_factor * next || longest - next <= least_spreads * (next - *median))
    return 0;
  return std::exchange(longest, next) - next;
}

Estimate median_time(std::vector<float> times_ns) {
  constexpr std::size_t least_for_ranks = 6;  // the range of fewer holds the median under 95%
  const std::size_t count = times_ns.size();
  std::ranges::sort(times_ns);
  Estimate median = mean_time(times_ns);
  median.value = std::midpoint<double>(times_ns[(count - 1) / 2], times_ns[count / 2]);
  if (count < least_for_ranks) return median;
  // The number of times below the true median is binomial.
  const auto n = static_cast<double>(count);
  const auto outside =
      static_cast<std::size_t>(std::max(0.0, (n - normal_quantile * std::sqrt(n) - 1) / 2));
  median.error =
      std::max(median.value - times_ns[outside], times_ns[count - 1 - outside] - median.value);
  return median;
}

std::optional<double> paired_error(std::span<const float> before_ns,
                                   std::span<const float> after_ns) {
  const std::size_t count = before_ns.size();
  if (count != after_ns.size() || count < 3) return std::nullopt;
  const double ratio = sum_of(after_ns) / sum_of(before_ns);
  double sum_of_squares = 0;
  for (std::size_t i = 0; i < count; ++i) {
    sum_of_squares += std::pow(after_ns[i] - ratio * before_ns[i], 2);
  }
  return error_of_mean(sum_of_squares, count) * static_cast<double>(count);
}

}  // namespace memroof::analysis::diff
