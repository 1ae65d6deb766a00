// Read bandwidth by working set, and from it the ceiling of each cache.

#include <algorithm>

#include "bench/ceilings/measure.hpp"
#include "devices/plateaus.hpp"

namespace memroof::bench::ceilings {
namespace {

class Rereads {
 public:
  Rereads(Rig& rig, std::size_t buffer_bytes)
      : rig_(rig),
        values_(random_values(Element::f32, 2)),
        data_(rig.filled(buffer_bytes, values_)) {}

  devices::Figure measure(std::size_t bytes, ReadPath path) {
    // Long blocks keep the launch rate from limiting L1. Past L1 they must be short and start at
    // scattered places, or the blocks that run together would hit on each other's loads.
    const std::uint32_t loads = bytes <= 16 << 10 ? 1024 : bytes <= 4 << 20 ? 20 : 4;
    const auto block_bytes = static_cast<double>(loads * chunk_bytes);
    const double least_blocks =
        std::max(8.0 * rig_.info().compute_units, 2 * static_cast<double>(bytes) / block_bytes);
    RereadJob job{data_.part(0, bytes), rig_.checksum_cell(), path,
                  static_cast<std::uint32_t>(least_blocks), loads};
    const auto launch = [&] { rig_.device().launch(job); };
    if (bytes <= largest_checked_bytes) verify(job);
    const double growth = rig_.figure_seconds() / 16 / rig_.trial_seconds(launch);
    job.blocks *= static_cast<std::uint32_t>(std::clamp(growth, 1.0, 1024.0));
    return rig_.rate(job.blocks * block_bytes, launch);
  }

 private:
  static constexpr std::size_t largest_checked_bytes = 128 << 20;

  void verify(RereadJob job) {
    const std::size_t chunks = job.data.bytes / chunk_bytes;
    const std::size_t loads = std::size_t{job.blocks} * job.loads;
    const auto expected =
        static_cast<std::uint32_t>(loads / chunks * checksum_of(values_, 0, job.data.bytes) +
                                   checksum_of(values_, 0, loads % chunks * chunk_bytes));
    job.report_checksum = true;
    rig_.verify(rig_.checksum([&](const Memory&) { rig_.device().launch(job); }) == expected,
                "the working-set sweep");
  }

  Rig& rig_;
  Pattern values_;
  Memory data_;
};

}  // namespace

void measure_caches(Rig& rig, std::size_t buffer_bytes, devices::Ceilings& ceilings) {
  using enum Level;
  const std::vector<std::size_t> sizes = devices::sweep_sizes(buffer_bytes);
  Rereads rereads(rig, sizes.back());
  std::vector<devices::SweepPoint> sweep;
  for (const std::size_t bytes : sizes) {
    const devices::Figure rate = rereads.measure(bytes, ReadPath::cached);
    ceilings.working_sets.push_back({static_cast<double>(bytes), rate});
    sweep.push_back({static_cast<double>(bytes), rate.value});
  }

  // HBM's ceiling comes from the streaming kernels, which are tuned for it.
  for (const devices::Plateau& plateau : devices::find_plateaus(
           sweep, {false, rig.info().may_have_last_level, rig.info().l2_bytes})) {
    const devices::Figure rate = plateau.level == l2
                                     ? rereads.measure(sizes[plateau.typical], ReadPath::past_l1)
                                     : ceilings.working_sets[plateau.typical].bytes_per_s;
    ceilings.levels.push_back({plateau.level, rate, sweep[plateau.last].bytes});
  }
  ceilings.levels.push_back({lds, rereads.measure(lds_chunks * chunk_bytes, ReadPath::lds)});
  std::ranges::sort(ceilings.levels, devices::listed_before, &devices::LevelCeiling::level);
  for (const auto level : {l2, l1}) {
    if (devices::level_ceiling(ceilings, level)) continue;
    ceilings.unknown["levels." + std::string(name_of(level))] = "the sweep shows no plateau for it";
  }
}

}  // namespace memroof::bench::ceilings
