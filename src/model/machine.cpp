#include "model/machine.hpp"

#include <algorithm>
#include <cmath>

#include "devices/properties.hpp"
#include "model/data_type.hpp"

namespace memroof::model {
namespace {

std::optional<Architecture> architecture_of(const devices::Hardware& hardware) {
  namespace property = devices::property;
  const auto l1_bytes = hardware.fact(property::unit_l1_bytes);
  const auto lds_bytes = hardware.fact(property::unit_lds_bytes);
  const auto register_bytes = hardware.fact(property::unit_register_bytes);
  const auto flops = hardware.fact(property::unit_fp16_flops_per_cycle);
  if (!l1_bytes || !lds_bytes || !register_bytes || !flops) return std::nullopt;
  return Architecture{.l1_bytes = *l1_bytes,
                      .lds_bytes = *lds_bytes,
                      .register_bytes = *register_bytes,
                      .fp16_flops_per_cycle = *flops,
                      .loads_wait_in_l1 = hardware.traits().loads_wait_in_l1,
                      .has_copy_engine = hardware.fact(property::unit_copy_engines) > 0};
}

// The working set whose latency lies halfway from L2's to HBM's: what L2 holds for any one reader.
std::optional<double> measured_l2_reach(const devices::Ceilings& ceilings) {
  const auto latency_of = [&](Level level) {
    const auto found = std::ranges::find(ceilings.latencies, level, &devices::LevelLatency::level);
    return found == ceilings.latencies.end() ? 0 : found->latency_ns.value;
  };
  const double l2_ns = latency_of(Level::l2);
  const double hbm_ns = latency_of(Level::hbm);
  if (l2_ns == 0 || hbm_ns == 0) return std::nullopt;
  const double halfway_ns = (l2_ns + hbm_ns) / 2;
  const auto& sweep = ceilings.latency_by_working_set;
  for (std::size_t i = 1; i < sweep.size(); ++i) {
    const double below = sweep[i - 1].latency_ns.value;
    const double above = sweep[i].latency_ns.value;
    if (below < halfway_ns && above >= halfway_ns) {
      return std::lerp(sweep[i - 1].bytes, sweep[i].bytes, (halfway_ns - below) / (above - below));
    }
  }
  return std::nullopt;
}

SharedCache listed_cache(std::string name, double bytes, const devices::Vendor& vendor) {
  const bool halved = vendor.l2_halved_above_bytes > 0 && bytes > vendor.l2_halved_above_bytes;
  const double held = halved ? bytes / 2 : bytes;
  return {std::move(name), bytes, vendor.l2_usable_share * held, vendor.l2_spent_share * held,
          "datasheet"};
}

}  // namespace

double SharedCache::lost_share(double need_bytes) const {
  const double along =
      std::clamp((need_bytes - usable_bytes) / (spent_bytes - usable_bytes), 0., 1.);
  return along * along * (3 - 2 * along);
}

Machine::Machine(devices::Hardware hardware, std::optional<devices::Ceilings> ceilings,
                 const Declared& declared)
    : hardware_(std::move(hardware)),
      architecture_(architecture_of(hardware_)),
      ceilings_(std::move(ceilings)),
      declared_(declared) {
  find_caches();
}

void Machine::find_caches() {
  const auto l2_bytes = hardware_.fact(devices::property::l2_bytes);
  const auto reach = ceilings_ ? measured_l2_reach(*ceilings_) : std::nullopt;
  if (l2_bytes > 0) {
    caches_.push_back(listed_cache("L2", *l2_bytes, hardware_.traits()));
  } else if (reach) {
    // The sweep's steps are coarse, so it stands in only where no size is listed.
    caches_.push_back({"L2", *reach, 0.82 * *reach, 1.4 * *reach, "measured"});
  }
  if (const auto bytes = hardware_.fact(devices::property::infinity_cache_bytes)) {
    caches_.push_back(listed_cache("Infinity Cache", *bytes, hardware_.traits()));
  }
  if (!declared_.cache_bytes) return;
  if (caches_.empty())
    caches_.push_back(listed_cache("L2", *declared_.cache_bytes, devices::vendor_of("")));
  SharedCache& last = caches_.back();
  last.spent_bytes *= *declared_.cache_bytes / last.usable_bytes;
  last.usable_bytes = *declared_.cache_bytes;
  last.bytes = std::max(last.bytes, last.usable_bytes);
  last.source = "declared";
}

std::optional<double> Machine::hbm_bytes_per_s(double read_share, double bytes) const {
  if (declared_.bytes_per_s) return declared_.bytes_per_s;
  if (ceilings_) {
    if (const auto measured = devices::hbm_ceiling(*ceilings_, read_share, bytes)) return measured;
  }
  if (!hardware_.hbm_peak) return std::nullopt;
  return assumed_share_of_peak * hardware_.hbm_peak->value;
}

std::string_view Machine::bandwidth_source() const {
  if (declared_.bytes_per_s) return "declared";
  return ceilings_ && devices::hbm_ceiling(*ceilings_, 1, most_bytes) ? "measured" : "assumed";
}

const devices::LatencyCurve* Machine::measured_read_curve() const {
  if (!ceilings_ || declared_.latency_ns || declared_.bytes_per_s) return nullptr;
  for (const devices::LatencyCurve& curve : ceilings_->latency_curves) {
    if (curve.read_share == 1 && !curve.points.empty()) return &curve;
  }
  return nullptr;
}

std::string_view Machine::latency_source() const {
  if (declared_.latency_ns) return "declared";
  return measured_read_curve() != nullptr ? "measured" : "assumed";
}

double Machine::latency_ns_with(double bytes_in_flight) const {
  const double bytes_per_ns = hbm_bytes_per_s(1, most_bytes).value() / 1e9;
  const double saturated_ns = bytes_in_flight / bytes_per_ns;
  // A curve bends back, so latency is no function of bandwidth. It is one of the bytes in flight.
  if (const devices::LatencyCurve* curve = measured_read_curve()) {
    double last_bytes = 0;
    double last_ns = curve->points.front().latency_ns.value;
    for (const auto& [rate, latency] : curve->points) {
      const double bytes = rate.value * latency.value / 1e9;
      if (bytes <= last_bytes) continue;
      if (bytes >= bytes_in_flight) {
        const double along = (bytes_in_flight - last_bytes) / (bytes - last_bytes);
        return std::max(saturated_ns, std::lerp(last_ns, latency.value, along));
      }
      last_bytes = bytes;
      last_ns = latency.value;
    }
    return std::max(saturated_ns, last_ns * bytes_in_flight / last_bytes);
  }
  // A queue: latency = idle x (1 + wait x u / (1 - u)) at a share u of the bandwidth, solved for
  // u = saturated_ns / latency. `wait` is what an H100 shows.
  constexpr double wait = 0.065;
  const double idle_ns = declared_.latency_ns.value_or(hardware_.traits().idle_latency_ns);
  const double sum = idle_ns + saturated_ns;
  return (sum + std::sqrt(sum * sum - 4 * (1 - wait) * idle_ns * saturated_ns)) / 2;
}

}  // namespace memroof::model
