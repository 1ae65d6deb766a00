#include "analysis/analysis.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/attribution/attribution.hpp"
#include "properties/any_profile.hpp"
#include "properties/figures.hpp"
#include "properties/property.hpp"
#include "support/error.hpp"

namespace memroof::properties {
namespace {

// A launch's share is kept as a float.
constexpr double share_rounding = 1e-6;

// A sample with an unreadable count is a gap.
double sum_of(const profile::SampleSeries& series, std::size_t counter) {
  double sum = 0;
  for (std::size_t sample = 0; sample < series.size(); ++sample) {
    if (!std::isnan(series.at(sample, 1))) sum += series.at(sample, counter);
  }
  return sum;
}

TEST(Attribution, AttributedAndUnattributedCountsAddUpToTheSamples) {
  for_all_cases([] {
    const auto profile = any_profile();
    for (const auto& series : profile.sample_series) {
      analysis::attribution::Limits limits;
      if (one_time_in(2)) limits.peak_per_s = {4.8e12, 4.8e12};
      const analysis::attribution::Attribution split(profile, series, limits);
      for (std::size_t counter = 0; counter < series.counters.size(); ++counter) {
        double sum = 0;
        const auto add = [&](double count) {
          require(count >= -1e-6, "a share is negative or no number: " + std::to_string(count));
          sum += count;
        };
        add(split.unattributed()[counter].total);
        for (profile::Id id = 0; id < profile.launches.size(); ++id)
          add(split.estimate({.launches = {&id, 1}})[counter].sampled);
        for (profile::Id id = 0; id < profile.transfers.size(); ++id)
          add(split.estimate({.transfers = {&id, 1}})[counter].sampled);
        require_near(sum, sum_of(series, counter), share_rounding * sum, "the sum of the shares");
      }
    }
  });
}

double bytes_of(const std::optional<analysis::Traffic>& traffic) {
  return traffic ? traffic->bytes.value_or(NAN) : NAN;
}

TEST(Report, KernelsTransfersAndUnattributedBytesAddUpToTheSamples) {
  for_all_cases([] {
    const auto profile = any_profile({.wholly_sampled = true});
    const auto result = analysed(profile);
    for (const auto& series : profile.sample_series) {
      const double sampled = sum_of(series, 0) + sum_of(series, 1);
      const double tolerance = share_rounding * sampled;
      const auto& device = result.devices[series.device];
      require_near(bytes_of(device.hbm), sampled, tolerance, "the device's traffic");
      double known = bytes_of(device.unattributed);
      bool all_known = true;
      const auto add = [&](profile::Id on_device, double bytes) {
        if (on_device != device.id) return;
        all_known = all_known && !std::isnan(bytes);
        if (!std::isnan(bytes)) known += bytes;
      };
      for (const auto& kernel : result.kernels)
        add(kernel.device, bytes_of(kernel.traffic[Level::hbm]));
      for (const auto& transfers : result.transfers) add(transfers.device, bytes_of(transfers.hbm));
      require(known <= sampled + tolerance, "the parts hold more than the samples");
      if (all_known) require_near(known, sampled, tolerance, "the sum of the parts");
    }
  });
}

TEST(Report, SitesAndTheirGroupsAddUpToTheKernels) {
  for_all_cases([] {
    using analysis::Grouping;
    const auto by =
        any_of({Grouping::kernel, Grouping::operator_name, Grouping::module, Grouping::line});
    const auto profile = any_profile({.wholly_sampled = true, .with_sites = true});
    // A launch without a length is given the mean of its fellows, which differ between the two.
    const auto has_length = [](const profile::Launch& launch) { return launch.duration_ns() > 0; };
    if (profile.launch_sites.empty() || !std::ranges::all_of(profile.launches, has_length)) return;
    const auto result =
        analysis::Analysis(profile, {.filter = {.whole_run = true}, .by = by}).report();
    // Calls, time and bytes. What is unknown makes its sum NaN, and is then not compared.
    using Sums = std::array<double, 3>;
    const auto add = [](Sums& sums, const analysis::LaunchTotals& work) {
      if (work.calls == 0) return;
      sums = {sums[0] + static_cast<double>(work.calls), sums[1] + work.time_ns.value_or(NAN),
              sums[2] + bytes_of(work.traffic[Level::hbm])};
    };
    Sums kernels{};
    Sums sites{};
    for (const auto& kernel : result.kernels) add(kernels, kernel);
    for (const auto& site : result.sites) add(sites, site);
    for (std::size_t at = 0; at < kernels.size(); ++at) {
      if (!std::isnan(sites[at] + kernels[at]))
        require_near(sites[at], kernels[at], share_rounding * kernels[at], "a sum over the sites");
    }
    std::uint64_t grouped = 0;
    for (const auto& group : result.groups) grouped += group.depth == 0 ? group.calls : 0;
    require(grouped == profile.launches.size() + profile.transfers.size(),
            "the groups hold other work");
  });
}

double any_time_ns(const profile::Profile& profile) {
  std::int64_t last_ns = 0;
  for (const auto& launch : profile.launches) {
    if (launch.timed())
      last_ns = std::max(last_ns, launch.end_ns - profile.runs[0].clock_origin_ns);
  }
  return static_cast<double>(any_between(0, last_ns));
}

analysis::Filter any_filter(const profile::Profile& profile) {
  analysis::Filter filter;
  if (one_time_in(3)) filter.kernel = any_of({"gemm", "m$", "^[^g]"});
  if (one_time_in(3)) filter.from_ns = any_time_ns(profile) / 2;
  if (one_time_in(3)) filter.to_ns = any_time_ns(profile);
  if (one_time_in(3) && !profile.ranges.empty())
    filter.range = profile.names[profile.ranges[0].name];
  if (filter.active() && !one_time_in(4)) return filter;
  for (const auto& launch : profile.launches) {
    if (!one_time_in(4)) filter.dispatches.push_back(launch.dispatch);
  }
  return filter;
}

// No kernels if the filter is refused for selecting nothing.
analysis::Result selected(const profile::Profile& profile, const analysis::Filter& filter) {
  try {
    return analysed(profile, filter);
  } catch (const support::UserError&) {
    return {};
  }
}

const analysis::KernelResult* like(const analysis::KernelResult& kernel,
                                   const analysis::Result& result) {
  const auto found = std::ranges::find_if(result.kernels, [&](const auto& other) {
    return other.name == kernel.name && other.device == kernel.device;
  });
  return found == result.kernels.end() ? nullptr : &*found;
}

TEST(Filters, ChangeNothingOfAKernelWhoseLaunchesTheyAllKeep) {
  for_all_cases([] {
    const auto profile = any_profile();
    auto whole = analysed(profile);
    auto part = selected(profile, any_filter(profile));
    std::erase_if(part.kernels,
                  [&](const auto& kernel) { return kernel.calls < like(kernel, whole)->calls; });
    std::erase_if(whole.kernels, [&](const auto& kernel) { return !like(kernel, part); });
    if (part.kernels.empty()) return;
    require_same(kernel_figures(profile, part), kernel_figures(profile, whole));
  });
}

TEST(Filters, ThatCutARunInTwoGivePartsThatAddUp) {
  for_all_cases([] {
    const auto profile = any_profile({.wholly_sampled = true});
    const double cut_ns = any_time_ns(profile);
    // A time in which nothing starts asks for the kernel that runs then.
    if (std::ranges::none_of(profile.launches, [&](const auto& launch) {
          return static_cast<double>(launch.start_ns - profile.runs[0].clock_origin_ns) >= cut_ns;
        }))
      return;
    const auto whole = analysed(profile);
    const std::array parts{selected(profile, {.to_ns = cut_ns}),
                           selected(profile, {.from_ns = cut_ns})};
    for (const auto& kernel : whole.kernels) {
      std::uint64_t calls = 0;
      double bytes = 0;
      for (const auto& part : parts) {
        const auto* found = like(kernel, part);
        calls += found ? found->calls : 0;
        bytes += found ? bytes_of(found->traffic[Level::hbm]) : 0;
      }
      require(calls == kernel.calls, "the calls of " + kernel.name + " do not add up");
      const double expected = bytes_of(kernel.traffic[Level::hbm]);
      if (!std::isnan(bytes + expected))
        require_near(bytes, expected, 1e-9 * expected, "the traffic of " + kernel.name);
    }
  });
}

TEST(InputOrder, OfRowsChangesNoKernelsFigures) {
  for_all_cases([] {
    const auto profile = any_profile();
    require_same(kernel_figures(reordered(profile)), kernel_figures(profile));
  });
}

}  // namespace
}  // namespace memroof::properties
