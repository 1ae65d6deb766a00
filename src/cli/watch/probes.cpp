#include "cli/watch/probes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "monitor/amdgpu/gpus.hpp"
#include "monitor/nvml/gpm.hpp"
#include "monitor/nvml/gpus.hpp"
#include "record/nvidia/counters.hpp"
#include "record/nvidia/recorder.hpp"
#include "support/error.hpp"

namespace memroof::cli {
namespace {

// Rates from CUPTI's PM sampling, for GPUs without GPM.
class SampledTraffic {
 public:
  // Throws CountersRefused.
  explicit SampledTraffic(const monitor::Gpu& watched) : peak_(watched.hbm_peak_bytes_per_s) {
    namespace nvidia = record::nvidia;
    const auto driver = nvidia::query_driver();
    const auto gpu = std::ranges::find(driver.gpus, watched.id, &nvidia::Gpu::uuid);
    if (gpu == driver.gpus.end()) {
      throw nvidia::CountersRefused("CUDA does not show this GPU; see CUDA_VISIBLE_DEVICES.");
    }
    const auto tools = nvidia::find_tools(driver.cuda_version);
    if (!tools.why_missing.empty()) throw nvidia::CountersRefused(tools.why_missing);
    auto counters = record::nvidia::make_plan({.levels = metrics::Goal::levels}).counters_for(*gpu);
    std::erase_if(counters, [](const std::string& name) {
      return !name.starts_with("dram__bytes") && !name.starts_with("pcie__");
    });
    source_ =
        nvidia::start_pm_sampling(tools.cupti, *gpu, {counters, std::chrono::milliseconds(5)});
    read_at_ = Clock::now();
  }

  // Puts what was sampled in place of what `traffic` holds.
  monitor::Traffic read_into(monitor::Traffic traffic) {
    try {
      for (const auto& [counter, rate] : rates()) {
        if (counter.starts_with("dram__")) {
          traffic.hbm_bytes_per_s = traffic.hbm_bytes_per_s.value_or(0) + rate;
          continue;
        }
        if (!traffic.pcie) traffic.pcie.emplace();
        traffic.pcie_unknown.clear();
        const bool received = counter.starts_with("pcie__read");
        (received ? traffic.pcie->in_bytes_per_s : traffic.pcie->out_bytes_per_s) = rate;
      }
      if (!traffic.hbm_bytes_per_s) traffic.memory_unknown = "PM sampling gave no samples";
    } catch (const std::runtime_error& failure) {
      traffic.memory_unknown = failure.what();
    }
    if (traffic.hbm_bytes_per_s && peak_) {
      traffic.hbm_pct_of_peak = 100 * *traffic.hbm_bytes_per_s / *peak_;
    }
    return traffic;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Per second, by counter, over the samples since the last call.
  std::map<std::string, double> rates() {
    std::map<std::string, double> totals;
    double seconds = 0;
    const auto previous = std::exchange(read_at_, Clock::now());
    source_->drain(read_at_ - previous, [&](auto start_ns, auto end_ns, auto counts) {
      if (end_ns <= start_ns) return;
      seconds += static_cast<double>(end_ns - start_ns) / 1e9;
      for (std::size_t i = 0; i < counts.size(); ++i) totals[source_->counters()[i]] += counts[i];
    });
    for (auto& [counter, total] : totals) total /= seconds;
    return totals;
  }

  std::optional<double> peak_;
  std::unique_ptr<record::CounterSource> source_;
  Clock::time_point read_at_;
};

// Each of these two returns why it could not, or nothing.
std::string watch_with_gpm(monitor::Probe& probe) {
  try {
    auto gpm = std::make_shared<monitor::nvml::Gpm>(probe.gpu.id, probe.gpu.hbm_peak_bytes_per_s);
    probe.traffic = [gpm] { return gpm->read().traffic; };
    probe.gpu.source = monitor::Source::gpm;
    return "";
  } catch (const monitor::Unavailable& failure) {
    return failure.what();
  }
}

std::string watch_with_pm_sampling(monitor::Probe& probe) {
  try {
    probe.traffic = [sampled = std::make_shared<SampledTraffic>(probe.gpu),
                     snapshot = probe.traffic] { return sampled->read_into(snapshot()); };
    probe.gpu.source = monitor::Source::pm_sampling;
    return "";
  } catch (const record::nvidia::CountersRefused& refusal) {
    return refusal.what();
  }
}

void start_nvidia_source(monitor::Probe& probe, const std::string& counters) {
  std::string why = counters == "pm" ? watch_with_pm_sampling(probe) : watch_with_gpm(probe);
  if (!why.empty() && counters == "auto") why += "; and " + watch_with_pm_sampling(probe);
  if (probe.gpu.source != monitor::Source::none) return;
  probe.traffic = [why, snapshot = probe.traffic] {
    monitor::Traffic traffic = snapshot();
    if (traffic.memory_unknown.empty()) traffic.memory_unknown = why;
    return traffic;
  };
}

std::vector<monitor::Probe> find_probes() {
  std::vector<monitor::Probe> probes;
  std::string why_no_nvidia;
  try {
    probes = monitor::nvml::find_gpus();
  } catch (const monitor::Unavailable& failure) {
    why_no_nvidia = failure.what();
  }
  const char* sysfs = std::getenv("MEMROOF_SYSFS");
  std::ranges::move(monitor::amdgpu::find_gpus(sysfs == nullptr ? "/sys" : sysfs),
                    std::back_inserter(probes));
  if (probes.empty()) {
    throw support::UserError(fmt::format(
        "there is no GPU to watch: {}, and the amdgpu driver shows none. See 'memroof doctor'.",
        why_no_nvidia));
  }
  for (std::size_t index = 0; index < probes.size(); ++index) probes[index].gpu.index = index;
  return probes;
}

}  // namespace

std::vector<monitor::Probe> start_probes(const std::vector<std::size_t>& chosen,
                                         const std::string& counters) {
  auto probes = find_probes();
  if (!chosen.empty() && std::ranges::max(chosen) >= probes.size()) {
    throw support::UserError(fmt::format("there is no GPU {}: the last one here is GPU {}.",
                                         std::ranges::max(chosen), probes.size() - 1));
  }
  std::erase_if(probes, [&](const auto& probe) {
    return !chosen.empty() && std::ranges::count(chosen, probe.gpu.index) == 0;
  });
  for (auto& probe : probes) {
    if (probe.gpu.source == monitor::Source::none) start_nvidia_source(probe, counters);
  }
  return probes;
}

}  // namespace memroof::cli
