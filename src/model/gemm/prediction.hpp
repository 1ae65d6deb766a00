#pragma once

// How fast a tiling of a GEMM runs on one machine, and what holds it there.

#include <optional>
#include <string>

#include "model/gemm/gemm.hpp"
#include "model/gemm/in_flight.hpp"
#include "model/gemm/kernel_costs.hpp"
#include "model/machine.hpp"

namespace memroof::model {

struct TilePrediction {
  Tiling tiling;
  TileTraffic traffic;
  double lds_bytes = 0;            // of one workgroup
  double resident_workgroups = 0;  // on one unit, in the first round
  double rounds = 0;
  double unit_utilisation = 0;  // 0 to 1
  // What each thread loads of the smaller tile. None where an engine copies the tiles.
  std::optional<double> load_bytes_per_thread;
  // These four describe the first round.
  double latency_ns = 0;
  InFlight flight;
  Limit limit = Limit::hbm;
  std::optional<double> most_matrix_efficiency;  // where loads wait in L1
  double time_ns = 0;
  double bytes_per_s = 0;  // each matrix counted once

  // A thread's widest load is 16 bytes; a tile that gives it less wastes issue slots.
  [[nodiscard]] bool has_narrow_loads() const {
    return load_bytes_per_thread && *load_bytes_per_thread < 16;
  }
};

class GemmModel {
 public:
  // Keeps a reference to the machine. Throws UserError if it knows too little of it.
  // `costs` replace those of the machine's vendor.
  GemmModel(const Gemm& gemm, const Machine& machine,
            const std::optional<KernelCosts>& costs = std::nullopt);

  // Why the tiling cannot run, and the remedy; empty if it can.
  [[nodiscard]] std::string obstacle(const Tiling& tiling) const;
  [[nodiscard]] TilePrediction predict(const Tiling& tiling) const;

  [[nodiscard]] double units() const { return units_; }
  [[nodiscard]] double hbm_bytes_per_s() const { return hbm_bytes_per_s_; }

 private:
  struct Round;

  [[nodiscard]] double lds_bytes_of(const Tiling& tiling) const;
  [[nodiscard]] double compute_ns_of(const Tiling& tiling) const;
  [[nodiscard]] double room_for(const TilePrediction& tile) const;
  [[nodiscard]] Round run_round(const TilePrediction& tile, double workgroups) const;
  [[nodiscard]] double ends_ns_of(const TilePrediction& tile) const;
  [[nodiscard]] double stretch_of(const TilePrediction& tile) const;
  [[nodiscard]] double exposed_launch_ns(const TilePrediction& tile, double at_once) const;
  [[nodiscard]] double units_for(const Tiling& tiling) const;

  Gemm gemm_;
  const Machine* machine_;
  Architecture architecture_{};
  KernelCosts costs_;
  double units_ = 0;
  double cycle_ns_ = 0;
  double flops_per_ns_ = 0;  // of one unit
  double hbm_bytes_per_s_ = 0;
};

}  // namespace memroof::model
