#include "record/nvidia/gpm_counters.hpp"

#include <algorithm>

#include "devices/gpm.hpp"
#include "monitor/nvml/gpm.hpp"
#include "monitor/probe.hpp"
#include "record/nvidia/counters.hpp"

namespace memroof::record::nvidia {
namespace {

class GpmSampling final : public CounterSource {
 public:
  GpmSampling(const std::string& uuid, double pin_bytes_per_s) : gpm_(uuid, pin_bytes_per_s) {}

  [[nodiscard]] const std::vector<std::string>& counters() const override { return counters_; }

  void drain(std::chrono::nanoseconds, const SampleSink& sink) override {
    const auto [asked_from, seen_at, traffic] = gpm_.read();
    const auto start = renewed_at_.value_or(asked_from);
    const auto end = renewal_time(start, seen_at);
    renewed_at_ = end;
    if (!traffic.hbm_bytes_per_s) return;  // which leaves a gap
    const double bytes =
        *traffic.hbm_bytes_per_s * std::chrono::duration<double>(end - start).count();
    sink(std::chrono::nanoseconds(start.time_since_epoch()).count(),
         std::chrono::nanoseconds(end.time_since_epoch()).count(), {&bytes, 1});
  }

 private:
  using Time = std::chrono::system_clock::time_point;

  // A reading that was held up, as by a busy driver, still describes whole periods. A second late
  // one in a row means that the driver's tick has moved.
  Time renewal_time(Time previous, Time seen_at) {
    constexpr auto period = devices::gpm::refresh_period;
    constexpr auto jitter = period / 10;
    const Time due =
        previous + period * std::max<std::int64_t>(1, (seen_at - previous + jitter) / period);
    held_up_ = !held_up_ && seen_at > due + jitter;
    return held_up_ ? due : seen_at;
  }

  std::optional<Time> renewed_at_;
  bool held_up_ = false;
  monitor::nvml::Gpm gpm_;
  std::vector<std::string> counters_{devices::gpm::hbm_bytes_counter};
};

}  // namespace

std::unique_ptr<CounterSource> start_gpm_sampling(const Gpu& gpu) {
  const double pin_bytes_per_s = gpu.pin_bytes_per_s();
  if (pin_bytes_per_s == 0) {
    throw CountersRefused("the driver does not give this GPU's memory bandwidth");
  }
  try {
    return std::make_unique<GpmSampling>(gpu.uuid, pin_bytes_per_s);
  } catch (const monitor::Unavailable& failure) {
    throw CountersRefused(failure.what());
  }
}

}  // namespace memroof::record::nvidia
