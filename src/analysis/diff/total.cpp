#include "analysis/diff/total.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/diff/row.hpp"
#include "analysis/measure/measurement.hpp"

namespace memroof::analysis::diff {
namespace {

// A total may lack this much of the run.
constexpr double most_left_out = 0.01;

using Weighted = std::vector<std::pair<const Work*, double>>;

void add_total_time(const Weighted& kernels, Work& total) {
  Estimate sum;
  double untimed_calls = 0;
  for (const auto& [work, weight] : kernels) {
    total.calls += work->calls;
    total.vendor = work->vendor;
    total.devices.insert(work->devices.begin(), work->devices.end());
    total.left_out_ns += work->left_out_ns;
    total.unrepeated_ns += work->unrepeated_ns * weight;
    if (work->time_ns) {
      sum = independent_sum(sum, work->time_ns->times(weight));
    } else {
      untimed_calls += static_cast<double>(work->calls);
    }
  }
  if (total.calls > 0 && untimed_calls <= most_left_out * static_cast<double>(total.calls)) {
    total.time_ns = sum;
  } else {
    total.time_ns = Unknown(total.calls > 0 ? "some kernels have no times" : "no kernel ran");
  }
}

void add_total_traffic(const Weighted& kernels, Level level, Work& total) {
  Known<Traffic>& sum = total.traffic[level];
  std::string why = "no kernel ran";
  double left_out = 0;
  double all = 0;
  for (const auto& [work, weight] : kernels) {
    // Counting a collective could hang it, so tools leave it out.
    if (work->communication && !work->traffic[level]) continue;
    const double size = total.time_ns ? work->known_ns() : static_cast<double>(work->calls);
    all += size * weight;
    if (!work->traffic[level]) {
      left_out += size * weight;
      why = work->traffic[level].why();
      continue;
    }
    if (sum) {
      measure::add_totals(*sum, scaled(*work->traffic[level], weight));
    } else {
      sum = scaled(*work->traffic[level], weight);
    }
  }
  if (sum && left_out <= most_left_out * all) return;
  sum = Unknown(sum ? fmt::format("kernels that take {:.0f}% of the time have no figure",
                                  std::ceil(100 * left_out / all))
                    : why);
}

// Samples give the kernels' sum better than they give each kernel, and GPM gives only the sum.
std::optional<Traffic> sampled_in_kernels(const Input& input) {
  std::optional<Traffic> sum;
  for (const auto& device : input.devices) {
    if (device.launches == 0) continue;
    const auto& hbm = device.hbm_in_kernels;
    if (!hbm || !hbm->bytes || hbm->method == Method::counted) return std::nullopt;
    if (sum) {
      measure::add_totals(*sum, *hbm);
    } else {
      sum = hbm;
    }
  }
  return sum;
}

// The peak of the device, or the mean of several by the time that each ran kernels.
std::optional<double> mean_peak_of(const Input& input) {
  double sum = 0;
  double time_ns = 0;
  for (const auto& device : input.devices) {
    if (!device.kernel_ns) continue;
    if (!device.hbm_peak_bytes_per_s) return std::nullopt;
    sum += *device.hbm_peak_bytes_per_s * *device.kernel_ns;
    time_ns += *device.kernel_ns;
  }
  return time_ns > 0 ? std::optional(sum / time_ns) : std::nullopt;
}

// How much the weights change the run's bytes; by its time, if the kernels' bytes are unknown.
double mean_weight_of(const Weighted& kernels) {
  const bool by_bytes =
      std::ranges::any_of(kernels, [](const auto& entry) { return entry.first->bytes() > 0; });
  double weighted = 0;
  double plain = 0;
  for (const auto& [work, weight] : kernels) {
    const double size = by_bytes ? work->bytes().value_or(0) : work->known_ns();
    weighted += size * weight;
    plain += size;
  }
  return plain > 0 ? weighted / plain : 1;
}

Work total_of(const Input& input, const std::vector<Pair>& pairs, Work Pair::* side, bool weighted,
              bool whole) {
  Weighted kernels;
  for (const auto& pair : pairs) {
    if ((pair.*side).calls > 0) kernels.emplace_back(&(pair.*side), weighted ? pair.weight : 1);
  }
  Work total;
  add_total_time(kernels, total);
  for (const auto level : all_levels) add_total_traffic(kernels, level, total);
  auto& hbm = total.traffic[Level::hbm];
  if (const auto sampled = sampled_in_kernels(input); sampled && whole) {
    hbm = scaled(*sampled, mean_weight_of(kernels));
  }
  if (!hbm) return total;
  const auto peak = mean_peak_of(input);
  hbm->pct_of_peak = {};
  if (peak && hbm->bytes && total.known_ns() > 0) {
    hbm->pct_of_peak = 100 * *hbm->bytes / total.known_ns() * 1e9 / *peak;
  }
  return total;
}

}  // namespace

KernelTotals totals_of(const Input& before, const Input& after, const std::vector<Pair>& kernels,
                       bool whole) {
  return {total_of(before, kernels, &Pair::before, true, whole),
          total_of(after, kernels, &Pair::after, false, whole),
          total_of(before, kernels, &Pair::before, false, whole).side()};
}

Row total_row(const KernelTotals& totals, const RunToRun& noise) {
  Row row =
      compare_work(Kind::total, totals.before, totals.after, {.per_call = false, .noise = noise});
  row.name = "all kernels";
  const auto scaled_share = row.before.pct_of_peak;  // it goes with the scaled rate
  row.before = totals.before_as_measured;
  row.before.pct_of_peak = scaled_share;
  return row;
}

}  // namespace memroof::analysis::diff
