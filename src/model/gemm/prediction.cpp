#include "model/gemm/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "devices/properties.hpp"
#include "model/extents.hpp"
#include "support/error.hpp"

namespace memroof::model {
namespace {

constexpr double workgroup_threads = 256;
constexpr double queued_load_bytes = 12 * 1024;  // that wait in front of a full L1
constexpr double saturated_share = 0.93;

double area(std::int64_t rows, std::int64_t columns) {
  return static_cast<double>(rows) * static_cast<double>(columns);
}

double accumulator_bytes_of(const Tiling& tiling) {
  return 4 * area(tiling.m, tiling.n) * static_cast<double>(tiling.a_reuse);
}

}  // namespace

// Workgroups that run together.
struct GemmModel::Round {
  Pipeline pipeline;
  Limit limit = Limit::hbm;
  double time_ns = 0;
};

GemmModel::GemmModel(const Gemm& gemm, const Machine& machine,
                     const std::optional<KernelCosts>& costs)
    : gemm_(gemm), machine_(&machine) {
  check(gemm);
  const auto units = machine.hardware().fact(devices::property::compute_units);
  const auto clock_hz = machine.hardware().fact(devices::property::clock_hz);
  const auto bandwidth = machine.hbm_bytes_per_s(1, most_bytes);
  if (machine.architecture() == nullptr || !units || !clock_hz || !bandwidth) {
    const std::string& name = machine.hardware().name;
    throw support::UserError(fmt::format(
        "the GEMM model needs the compute units of a known CDNA or NVIDIA data-centre GPU{}. Give "
        "--device, such as mi355x or h100.",
        name.empty() ? "" : fmt::format(", which the {} is not", name)));
  }
  architecture_ = *machine.architecture();
  costs_ = costs ? *costs : kernel_costs(machine);
  cycle_ns_ = 1e9 / *clock_hz;
  units_ = *units;
  hbm_bytes_per_s_ = *bandwidth;

  // The narrower operand is widened before it is multiplied.
  const DataType type = std::max(gemm.activations, gemm.weights,
                                 [](DataType a, DataType b) { return a.bits < b.bits; });
  const auto measured = machine.ceilings()
                            ? compute_ceiling(*machine.ceilings(), type.name, devices::Pipe::matrix)
                            : std::nullopt;
  const double speed_beside_fp16 = type.bits <= 8 ? 2 : type.bits == 16 ? 1 : 1 / 16.0;
  flops_per_ns_ = measured
                      ? *measured / units_ / 1e9
                      : architecture_.fp16_flops_per_cycle * speed_beside_fp16 * *clock_hz / 1e9;
}

double GemmModel::lds_bytes_of(const Tiling& tiling) const {
  return static_cast<double>(tiling.stages) *
         (area(tiling.m, tiling.k) * gemm_.activations.bytes() +
          area(tiling.k, tiling.n) * gemm_.weights.bytes());
}

double GemmModel::compute_ns_of(const Tiling& tiling) const {
  const double slowdown = tiling.n < 64 ? costs_.narrow_tile_slowdown : 1;
  return slowdown * 2 * area(tiling.m, tiling.n) * static_cast<double>(tiling.k) / flops_per_ns_;
}

std::string GemmModel::obstacle(const Tiling& tiling) const {
  const std::string& device = machine_->hardware().name;
  if (lds_bytes_of(tiling) + costs_.reserved_lds_bytes > architecture_.lds_bytes) {
    return fmt::format(
        "with {} stage{} it needs {:.0f} KiB of LDS (shared memory), and the {} gives a workgroup "
        "{:.0f} KiB. Choose a smaller tile or fewer stages.",
        tiling.stages, tiling.stages == 1 ? "" : "s", lds_bytes_of(tiling) / 1024, device,
        (architecture_.lds_bytes - costs_.reserved_lds_bytes) / 1024);
  }
  if (accumulator_bytes_of(tiling) >= architecture_.register_bytes) {
    return fmt::format(
        "its sums need {:.0f} KiB of registers, and a unit of the {} has {:.0f} KiB for "
        "everything. Choose a smaller M, N or --a-reuse.",
        accumulator_bytes_of(tiling) / 1024, device, architecture_.register_bytes / 1024);
  }
  if (const auto steps = divided_up(gemm_.k, tiling.k); tiling.split_k > steps) {
    return fmt::format("K = {} makes only {} tiles of {}. Choose a smaller --split-k.", gemm_.k,
                       steps, tiling.k);
  }
  if (const auto tiles = divided_up(gemm_.n, tiling.n); tiling.a_reuse > tiles) {
    return fmt::format("N = {} makes only {} tiles of {}. Choose a smaller --a-reuse.", gemm_.n,
                       tiles, tiling.n);
  }
  return {};
}

double GemmModel::units_for(const Tiling& tiling) const {
  return tiling.split_k >= 4 ? std::round(units_ * costs_.share_of_units_in_large_clusters)
                             : units_;
}

// How many workgroups fit on one unit.
double GemmModel::room_for(const TilePrediction& tile) const {
  const double register_bytes = std::max(
      accumulator_bytes_of(tile.tiling),
      costs_.register_bytes + costs_.register_bytes_per_row * static_cast<double>(tile.tiling.m));
  const double room =
      std::min(architecture_.lds_bytes / (tile.lds_bytes + costs_.reserved_lds_bytes),
               architecture_.register_bytes / register_bytes);
  return std::clamp(std::floor(room), 1.0, costs_.most_resident_workgroups);
}

GemmModel::Round GemmModel::run_round(const TilePrediction& tile, double workgroups) const {
  const TileTraffic& traffic = tile.traffic;
  const double resident = std::ceil(workgroups / units_for(tile.tiling));
  const double padding_bytes =
      area(std::max<std::int64_t>(tile.tiling.m - gemm_.m, 0), tile.tiling.k) *
      gemm_.activations.bytes();
  const double copied_bytes = traffic.iteration_bytes + costs_.padding_row_loads * padding_bytes;
  const double unit_ns =
      cycle_ns_ * costs_.iteration_cycles +
      resident * std::max(compute_ns_of(tile.tiling),
                          cycle_ns_ * copied_bytes / costs_.unit_bytes_per_cycle);
  const double l2_ns = cycle_ns_ * workgroups * copied_bytes / (units_ * costs_.l2_bytes_per_cycle);
  Round round{{.compute_time = std::max(unit_ns, l2_ns) / resident,
               .stages = std::min(static_cast<double>(tile.tiling.stages), traffic.iterations),
               .iteration_bytes = traffic.iteration_bytes,
               .workgroups = resident}};
  Pipeline& pipeline = round.pipeline;
  if (architecture_.loads_wait_in_l1) pipeline.l1_bytes = architecture_.l1_bytes;

  // Latency and load each depend on the other. Only the first load of a byte reaches HBM.
  constexpr int passes = 30;
  const double hbm_bytes = gemm_.read_bytes() * workgroups / traffic.workgroups;
  double hbm_ns = machine_->latency_ns_with(0);
  for (int pass = 0; pass < passes; ++pass) {
    pipeline.latency = hbm_ns + cycle_ns_ * costs_.load_cycles;
    round.time_ns = traffic.iterations * in_flight(pipeline).iteration_time;
    hbm_ns = machine_->latency_ns_with(hbm_ns * hbm_bytes / round.time_ns);
  }
  round.time_ns = std::max(round.time_ns, 1e9 * hbm_bytes / hbm_bytes_per_s_);

  round.limit = in_flight(pipeline).limit;
  if (round.limit == Limit::issue && l2_ns > unit_ns) round.limit = Limit::l2;
  const double bytes_per_s = 1e9 * hbm_bytes / round.time_ns;
  if (bytes_per_s >= saturated_share * hbm_bytes_per_s_) round.limit = Limit::hbm;
  return round;
}

// What a workgroup spends outside its loop.
double GemmModel::ends_ns_of(const TilePrediction& tile) const {
  const double split_cycles =
      costs_.meeting_cycles + (tile.rounds > 1 ? costs_.regrouping_cycles : 0);
  return cycle_ns_ * (costs_.workgroup_cycles + (tile.tiling.split_k > 1 ? split_cycles : 0));
}

// What the rounds lose to an uneven spread over the units, and to short runs of the weights.
double GemmModel::stretch_of(const TilePrediction& tile) const {
  const double for_each_unit = tile.traffic.workgroups / units_;
  const double unevenness = 1 - for_each_unit / std::ceil(for_each_unit);
  const double run_bytes = static_cast<double>(tile.tiling.k) * gemm_.weights.bytes();
  return (1 + unevenness *
                  (for_each_unit < 1 ? costs_.idle_unit_penalty : costs_.uneven_load_penalty)) *
         (1 + costs_.row_change_bytes / run_bytes);
}

// The first lap of every buffer loads while the launch before drains.
double GemmModel::exposed_launch_ns(const TilePrediction& tile, double at_once) const {
  const double stages = std::min(static_cast<double>(tile.tiling.stages), tile.traffic.iterations);
  const double first_lap_ns = 1e9 * at_once * stages * tile.traffic.b_tile_bytes / hbm_bytes_per_s_;
  return cycle_ns_ * costs_.launch_cycles *
         std::exp(-first_lap_ns / (cycle_ns_ * costs_.launch_hiding_cycles));
}

TilePrediction GemmModel::predict(const Tiling& tiling) const {
  TilePrediction tile{tiling, traffic_of(gemm_, tiling), lds_bytes_of(tiling)};
  const TileTraffic& traffic = tile.traffic;
  const double room = room_for(tile);
  const double at_once = std::min(traffic.workgroups, room * units_for(tiling));
  tile.rounds = std::ceil(traffic.workgroups / at_once);
  tile.unit_utilisation = std::min(traffic.workgroups, units_) / units_;
  if (!architecture_.has_copy_engine) {
    tile.load_bytes_per_thread = std::min(area(tiling.m, tiling.k) * gemm_.activations.bytes(),
                                          area(tiling.k, tiling.n) * gemm_.weights.bytes()) /
                                 workgroup_threads;
  }

  const Round first = run_round(tile, at_once);
  tile.resident_workgroups = first.pipeline.workgroups;
  tile.latency_ns = first.pipeline.latency;
  tile.flight = in_flight(first.pipeline);
  tile.limit = first.limit;
  if (architecture_.loads_wait_in_l1) {
    tile.most_matrix_efficiency =
        matrix_efficiency(first.pipeline, architecture_.l1_bytes + queued_load_bytes);
  }

  const Round last = run_round(tile, traffic.workgroups - (tile.rounds - 1) * at_once);
  const double rounds_ns =
      (tile.rounds - 1) * first.time_ns + last.time_ns + tile.rounds * ends_ns_of(tile);
  // Workgroups in a cluster add up their sums without going through memory.
  const double sum_bytes = architecture_.has_copy_engine ? 0 : traffic.partial_sum_bytes;
  tile.time_ns =
      rounds_ns * stretch_of(tile) + (room > 1 ? cycle_ns_ * costs_.crowding_cycles : 0) +
      exposed_launch_ns(tile, at_once) + 1e9 * (gemm_.write_bytes() + sum_bytes) / hbm_bytes_per_s_;
  tile.bytes_per_s = 1e9 * traffic.unique_bytes / tile.time_ns;
  return tile;
}

}  // namespace memroof::model
