#pragma once

// This folder predicts traffic and time with pure functions. Machine is what they know of a GPU:
// its datasheet, its architecture and any measured ceilings.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "devices/ceilings.hpp"
#include "devices/hardware.hpp"

namespace memroof::model {

// What HBM is taken to reach where it was not measured.
inline constexpr double assumed_share_of_peak = 0.9;

// One compute unit (CU or SM).
struct Architecture {
  double l1_bytes;
  double lds_bytes;
  double register_bytes;
  double fp16_flops_per_cycle;  // dense, on the matrix units
  // AMD's loads wait in L1 (the TCP), whose size then caps the bytes in flight.
  bool loads_wait_in_l1;
  // Tiles are copied whole by an engine, so that no thread issues loads.
  bool has_copy_engine;
};

// A cache that all units share. Reuse is not lost at once but over a ramp, because a GPU neither
// replaces lines in exact LRU order nor runs its workgroups in exact sequence.
struct SharedCache {
  std::string name;
  double bytes = 0;
  double usable_bytes = 0;  // from here reuse begins to be lost
  double spent_bytes = 0;   // from here none is left
  std::string source;       // of `usable_bytes`: measured, datasheet or declared

  // The share, 0 to 1, that is lost of a reuse which needs this much room.
  [[nodiscard]] double lost_share(double need_bytes) const;
};

// The user's word, which replaces the datasheet's and the benchmark's.
struct Declared {
  std::optional<double> cache_bytes;  // usable, of the last cache
  std::optional<double> bytes_per_s;  // that HBM sustains
  std::optional<double> latency_ns;   // of HBM, when idle
};

class Machine {
 public:
  Machine(devices::Hardware hardware, std::optional<devices::Ceilings> ceilings,
          const Declared& declared = {});

  [[nodiscard]] const devices::Hardware& hardware() const { return hardware_; }
  [[nodiscard]] const std::optional<devices::Ceilings>& ceilings() const { return ceilings_; }
  // Null if the datasheet does not describe a unit.
  [[nodiscard]] const Architecture* architecture() const {
    return architecture_ ? &*architecture_ : nullptr;
  }
  [[nodiscard]] const std::vector<SharedCache>& caches() const { return caches_; }  // L2 first

  // The share of a non-temporal store that still takes room in the cache.
  [[nodiscard]] double nontemporal_room() const { return hardware_.traits().nontemporal_room; }

  // What HBM sustains over a launch that moves `bytes`, `read_share` (0 to 1) of them in reads.
  [[nodiscard]] std::optional<double> hbm_bytes_per_s(double read_share, double bytes) const;
  [[nodiscard]] std::string_view bandwidth_source() const;  // measured, declared or assumed

  // HBM's latency while `bytes` of reads are kept in flight, so that the two give the bandwidth by
  // Little's law. It needs a bandwidth.
  [[nodiscard]] double latency_ns_with(double bytes_in_flight) const;
  [[nodiscard]] std::string_view latency_source() const;  // measured, declared or assumed

 private:
  void find_caches();
  [[nodiscard]] const devices::LatencyCurve* measured_read_curve() const;

  devices::Hardware hardware_;
  std::optional<Architecture> architecture_;
  std::optional<devices::Ceilings> ceilings_;
  Declared declared_;
  std::vector<SharedCache> caches_;
};

}  // namespace memroof::model
