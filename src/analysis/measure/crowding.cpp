#include "analysis/measure/crowding.hpp"

#include <cmath>
#include <unordered_map>

#include "analysis/kernel_kind.hpp"
#include "analysis/scope/sweep.hpp"
#include "analysis/scope/work_set.hpp"
#include "analysis/transfers/paging.hpp"

namespace memroof::analysis::measure {

Crowding::Crowding(const profile::Profile& profile) : profile_(&profile) {
  std::vector<bool> collective;
  collective.reserve(profile.kernels.size());
  for (const auto& kernel : profile.kernels) collective.push_back(is_collective(kernel.name));
  for (const scope::WorkSet& work : scope::work_by_device(profile)) {
    paging_.push_back(transfers::paging_times(profile, work.transfers));
    std::map<profile::Id, std::vector<profile::Id>> by_process;
    for (const profile::Id row : scope::free_running(profile, work.launches)) {
      const profile::Launch& launch = profile.launches[row];
      if (!collective[launch.kernel] && launch.duration_ns() > 0)
        by_process[launch.process].push_back(row);
    }
    for (const auto& [process, launches] : by_process) add_process(launches);
  }
}

// Each launch takes the differences of running sums, so thousands may overlap at no extra cost.
void Crowding::add_process(std::span<const profile::Id> in_time_order) {
  struct Sums {
    double time_ns = 0;
    double alone_ns = 0;
    double crowded_ns = 0;
    double unshared_ns = 0;  // of one kernel
  };
  struct OfKernel {
    int running = 0;
    double changed_at_ns = 0;
    double unshared_ns = 0;
  };
  Sums sums;
  std::unordered_map<profile::Id, OfKernel> kernels;
  int launches_running = 0;
  int kernels_running = 0;
  const auto change = [&](profile::Id row, int by) {
    OfKernel& own = kernels[profile_->launches[row].kernel];
    if (own.running > 0) own.unshared_ns += (sums.time_ns - own.changed_at_ns) / own.running;
    own.changed_at_ns = sums.time_ns;
    kernels_running += (own.running + by > 0 ? 1 : 0) - (own.running > 0 ? 1 : 0);
    own.running += by;
    launches_running += by;
    sums.unshared_ns = own.unshared_ns;
    return sums;
  };
  scope::sweep(
      *profile_, in_time_order,
      [&](Interval time) {
        sums.time_ns += time.length_ns();
        if (kernels_running == 1) sums.alone_ns += time.length_ns() / launches_running;
        if (kernels_running > 1) sums.crowded_ns += time.length_ns();
      },
      [&](profile::Id row) { return change(row, 1); },
      [&](profile::Id row, const Sums& before) {
        const Sums after = change(row, -1);
        const auto span_ns = static_cast<double>(profile_->launches[row].duration_ns());
        const auto share = [&](double Sums::* sum, double of_ns) {
          return static_cast<std::uint16_t>(
              std::lround(whole * std::min(1.0, (after.*sum - before.*sum) / of_ns)));
        };
        const Shares shares{share(&Sums::alone_ns, span_ns), share(&Sums::crowded_ns, span_ns),
                            share(&Sums::unshared_ns, after.time_ns - before.time_ns)};
        if (shares.alone == whole) return;
        shares_.resize(profile_->launches.size());
        shares_[row] = shares;
      });
}

Company Crowding::company_of(std::span<const profile::Id> launches) const {
  const std::vector<Interval>& paging = paging_.at(profile_->launches[launches.front()].device);
  if (shares_.empty() && paging.empty()) return {};
  Company sums{.alone = 0};
  double time_ns = 0;
  double unshared_ns = 0;
  scope::for_each_prefetched(*profile_, launches, [&](profile::Id row) {
    const profile::Launch& launch = profile_->launches[row];
    if (!scope::ran_freely(launch)) return;
    const auto own_ns = static_cast<double>(launch.duration_ns());
    const Shares shares = shares_.empty() ? Shares{} : shares_[row];
    time_ns += own_ns;
    sums.alone += own_ns * (static_cast<double>(shares.alone) / whole);
    sums.crowded += own_ns * shares.crowded / whole;
    unshared_ns += own_ns * (static_cast<double>(shares.unshared) / whole);
    sums.paging += overlap_ns(paging, {launch.start_ns, launch.end_ns});
  });
  if (time_ns <= 0 || unshared_ns <= 0) return {};
  return {sums.alone / time_ns, sums.crowded / time_ns, time_ns / unshared_ns,
          sums.paging / time_ns};
}

}  // namespace memroof::analysis::measure
