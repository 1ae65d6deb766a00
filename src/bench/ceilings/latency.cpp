// Pointer chasing: the latency of each level when idle, and of HBM as other traffic grows.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "bench/ceilings/measure.hpp"
#include "devices/plateaus.hpp"

namespace memroof::bench::ceilings {
namespace {

constexpr std::uint32_t chase_steps = 8192;  // several laps of the largest L1

class Chaser {
 public:
  Chaser(Rig& rig, std::size_t buffer_bytes)
      : rig_(rig),
        nodes_(rig.filled(buffer_bytes, zeros)),
        state_(rig.filled(sizeof(ChaseState), zeros)) {}

  // Lays a new chain, checks that the device follows it, and caches as much of it as will fit.
  ChaseJob prepare(std::size_t bytes, bool in_lds) {
    const ChaseJob job{nodes_.part(0, bytes), state_, chase_steps, in_lds};
    rig_.device().link_chain(job.chain);
    rig_.device().fill(state_, zeros);
    ChaseJob check = job;
    check.steps = 1001;  // coprime to every chain's length, so that it does not end at the start
    rig_.device().launch(check);
    std::uint32_t node = 0;
    for (std::uint32_t step = 0; step < check.steps; ++step)
      node = next_node(node, bytes / node_bytes);
    rig_.verify(state().node == node, "the pointer chase");
    const auto blocks = static_cast<std::uint32_t>(2 * bytes / chunk_bytes);
    rig_.device().launch(RereadJob{job.chain, rig_.checksum_cell(), ReadPath::cached, blocks, 4});
    return job;
  }

  // A launch starts with a cold L1. Taking a short chase from a long one removes that, and the
  // cost of the launch itself.
  devices::Figure idle_latency_ns(ChaseJob job) {
    const auto launch = [&] { rig_.device().launch(job); };
    const double lead_in = std::ranges::min(rig_.device().time(launch, 2));
    job.steps = 4 * chase_steps;
    std::vector<double> values = rig_.sample(launch);
    for (double& value : values) {
      // On a busy host the lead-in alone can take longer; the whole chase is then the better guide.
      value = 1e9 *
              (value > lead_in ? (value - lead_in) / (job.steps - chase_steps) : value / job.steps);
    }
    return rig_.figure(std::move(values));
  }

  // Nothing if the device did not run the loading blocks beside the chase.
  std::optional<devices::LoadedLatency> loaded_latency(const ChaseJob& job) {
    std::vector<double> rates;
    std::vector<double> latencies;
    for (int sample = 0; sample < 3; ++sample) {
      const double seconds = rig_.trial_seconds([&] {
        rig_.device().fill(state_.part(offsetof(ChaseState, finished), 8), zeros);
        rig_.device().launch(job);
      });
      const double bytes = static_cast<double>(state().chunks) * chunk_bytes;
      if (bytes == 0) return std::nullopt;
      rates.push_back(bytes / seconds);
      latencies.push_back(1e9 * seconds / job.steps);
    }
    return devices::LoadedLatency{rig_.figure(rates), rig_.figure(latencies)};
  }

 private:
  ChaseState state() {
    ChaseState state{};
    std::memcpy(&state, rig_.fetch(state_).data(), sizeof state);
    return state;
  }

  Rig& rig_;
  Memory nodes_;
  Memory state_;
};

// From a trickle to well past saturation. Each block keeps 16 KiB in flight.
std::vector<std::uint32_t> load_block_counts(const DeviceInfo& device) {
  std::vector<std::uint32_t> counts;
  for (const double per_unit :
       {1 / 64.0, 1 / 16.0, 0.125, 0.25, 0.5, 0.75, 1., 1.5, 2., 3., 4., 6.}) {
    const auto count = static_cast<std::uint32_t>(std::ceil(per_unit * device.compute_units));
    if (counts.empty() || count > counts.back()) counts.push_back(count);
  }
  return counts;
}

void measure_curves(Rig& rig, Chaser& chaser, std::size_t chain_bytes, std::size_t buffer_bytes,
                    devices::Ceilings& ceilings) {
  ChaseJob job = chaser.prepare(chain_bytes, false);
  job.load = rig.filled(buffer_bytes, random_values(Element::f32, 6));
  for (const int reads_of_four : {4, 3, 2, 1, 0}) {
    job.reads_of_four = reads_of_four;
    devices::LatencyCurve curve{reads_of_four / 4.0};
    for (const std::uint32_t blocks : load_block_counts(rig.info())) {
      if (4 * chunk_bytes * blocks > buffer_bytes) break;
      job.load_blocks = blocks;
      if (const auto point = chaser.loaded_latency(job)) curve.points.push_back(*point);
    }
    if (!curve.points.empty()) ceilings.latency_curves.push_back(std::move(curve));
  }
  if (ceilings.latency_curves.empty()) {
    ceilings.unknown["latency_curves"] = "the device does not run a load beside the chase";
  }
}

}  // namespace

void measure_latency(Rig& rig, std::size_t buffer_bytes, devices::Ceilings& ceilings) {
  const std::vector<std::size_t> sizes = devices::sweep_sizes(buffer_bytes);
  Chaser chaser(rig, sizes.back());
  std::vector<devices::SweepPoint> sweep;
  for (const std::size_t bytes : sizes) {
    const devices::Figure latency = chaser.idle_latency_ns(chaser.prepare(bytes, false));
    ceilings.latency_by_working_set.push_back({static_cast<double>(bytes), latency});
    sweep.push_back({static_cast<double>(bytes), 1 / latency.value});
  }

  const bool reaches_hbm = outgrows_caches(rig.info(), sizes.back());
  for (const devices::Plateau& plateau : devices::find_plateaus(
           sweep, {reaches_hbm, rig.info().may_have_last_level, rig.info().l2_bytes})) {
    ceilings.latencies.push_back(
        {plateau.level, ceilings.latency_by_working_set[plateau.typical].latency_ns});
  }
  ceilings.latencies.push_back(
      {Level::lds, chaser.idle_latency_ns(chaser.prepare(lds_nodes * node_bytes, true))});
  std::ranges::sort(ceilings.latencies, devices::listed_before, &devices::LevelLatency::level);

  if (reaches_hbm) {
    measure_curves(rig, chaser, sizes.back(), buffer_bytes, ceilings);
  } else {
    ceilings.unknown["latencies.hbm"] = too_small_for_hbm(rig.info());
    ceilings.unknown["latency_curves"] = too_small_for_hbm(rig.info());
  }
}

}  // namespace memroof::bench::ceilings
