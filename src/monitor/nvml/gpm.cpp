#include "monitor/nvml/gpm.hpp"

#include <cmath>
#include <thread>

#include "devices/gpm.hpp"
#include "monitor/probe.hpp"

namespace memroof::monitor::nvml {
namespace {

// Empty if the metric has a value.
std::string fault_of(const GpmMetric& metric) {
  try {
    check(metric.status, "GPM");
  } catch (const Unavailable& failure) {
    return failure.what();
  }
  return std::isfinite(metric.value) && metric.value >= 0 ? "" : "GPM gave no number";
}

// GPM's share is of the memory's cycles, which pass more slowly below its top clock.
double share_of_top_memory_clock(Device device) {
  const auto now = number(get_clock, device, memory_clock);
  const auto top = number(get_max_clock, device, memory_clock);
  return now > 0 && now < top ? *now / *top : 1;
}

}  // namespace

void Gpm::FreeSample::operator()(void* sample) const { status_of(gpm_free, sample); }

Gpm::Gpm(const std::string& uuid, std::optional<double> hbm_peak_bytes_per_s)
    : hbm_peak_bytes_per_s_(hbm_peak_bytes_per_s) {
  call(get_by_uuid, uuid.c_str(), &device_);
  GpmSupport support;
  if (status_of(gpm_query_support, device_, &support) != success || support.supported == 0) {
    throw Unavailable("this GPU does not offer GPM, which came with Hopper");
  }
  for (Sample* sample : {&earlier_, &later_}) {
    GpmSample fresh = nullptr;
    call(gpm_allocate, &fresh);
    sample->reset(fresh);
  }
  take_sample(earlier_);
  const Traffic trial = read().traffic;
  if (!trial.hbm_pct_of_peak) throw Unavailable(trial.memory_unknown);
}

Gpm::Interval Gpm::read() {
  Interval interval{.start = sampled_at_};
  try {
    interval.traffic = traffic_of(await_renewal());
  } catch (const Unavailable& failure) {
    interval.traffic = {.memory_unknown = failure.what(), .pcie_unknown = failure.what()};
    std::this_thread::sleep_for(devices::gpm::refresh_period);
  }
  interval.end = sampled_at_;
  return interval;
}

void Gpm::take_sample(const Sample& sample) {
  call(gpm_sample, device_, sample.get());
  sampled_at_ = std::chrono::system_clock::now();
}

// Two samples from the same period give NaN. Asking until that ends finds the moment of renewal, so
// that back-to-back readings have the lengths of the periods that they describe.
GpmMetricsGet Gpm::await_renewal() {
  using Clock = std::chrono::steady_clock;
  constexpr auto period = devices::gpm::refresh_period;
  std::this_thread::sleep_until(quiet_until_);
  const auto deadline = Clock::now() + 3 * period;
  for (bool waited = false;; waited = true) {
    take_sample(later_);
    GpmMetricsGet request{
        .count = 3,
        .earlier = earlier_.get(),
        .later = later_.get(),
        .metrics = {{{gpm_dram_pct}, {gpm_pcie_received_mib_per_s}, {gpm_pcie_sent_mib_per_s}}}};
    const int status = status_of(gpm_metrics, &request);
    if (status != success || !std::isnan(request.metrics[0].value) || Clock::now() > deadline) {
      std::swap(earlier_, later_);
      if (waited) quiet_until_ = Clock::now() + period * 3 / 4;
      check(status, gpm_metrics.name);
      return request;
    }
    std::this_thread::sleep_for(period / 25);
  }
}

Traffic Gpm::traffic_of(const GpmMetricsGet& request) const {
  const GpmMetric& dram = request.metrics[0];
  const GpmMetric& received = request.metrics[1];
  const GpmMetric& sent = request.metrics[2];

  Traffic traffic{.memory_unknown = fault_of(dram), .pcie_unknown = fault_of(received)};
  if (traffic.memory_unknown.empty()) {
    traffic.hbm_pct_of_peak = dram.value * share_of_top_memory_clock(device_);
    if (hbm_peak_bytes_per_s_) {
      traffic.hbm_bytes_per_s = *traffic.hbm_pct_of_peak / 100 * *hbm_peak_bytes_per_s_;
    }
  }
  if (traffic.pcie_unknown.empty()) traffic.pcie_unknown = fault_of(sent);
  constexpr double mib = 1 << 20;
  if (traffic.pcie_unknown.empty()) traffic.pcie = {received.value * mib, sent.value * mib};
  return traffic;
}

}  // namespace memroof::monitor::nvml
