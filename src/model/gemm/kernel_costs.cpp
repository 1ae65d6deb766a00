#include "model/gemm/kernel_costs.hpp"

#include "devices/properties.hpp"

namespace memroof::model {

KernelCosts kernel_costs(const Machine& machine) {
  const auto& fitted = machine.hardware().traits().gemm_costs;
  if (fitted.empty()) {
    // Nothing here is fitted: L1 takes 64 bytes a cycle, and each end costs one latency.
    const double cycles_per_ns =
        machine.hardware().fact(devices::property::clock_hz).value_or(0) / 1e9;
    return {.unit_bytes_per_cycle = 64,
            .l2_bytes_per_cycle = 64,
            .workgroup_cycles = 2 * machine.latency_ns_with(0) * cycles_per_ns};
  }
  const bool engine = machine.architecture()->has_copy_engine;
  return {.reserved_lds_bytes = fitted.at("reserved_lds_bytes"),
          .register_bytes = fitted.at("register_bytes"),
          .register_bytes_per_row = fitted.at("register_bytes_per_row"),
          .most_resident_workgroups = fitted.at("most_resident_workgroups"),
          .share_of_units_in_large_clusters =
              engine ? fitted.at("share_of_units_in_large_clusters") : 1,
          .unit_bytes_per_cycle = fitted.at("unit_bytes_per_cycle"),
          .l2_bytes_per_cycle = fitted.at("l2_bytes_per_cycle"),
          .iteration_cycles = fitted.at("iteration_cycles"),
          .load_cycles = fitted.at("load_cycles"),
          .narrow_tile_slowdown = engine ? fitted.at("narrow_tile_slowdown") : 1,
          .padding_row_loads = engine ? fitted.at("padding_row_loads") : 0,
          .row_change_bytes = fitted.at("row_change_bytes"),
          .workgroup_cycles = fitted.at("workgroup_cycles"),
          .meeting_cycles = fitted.at("meeting_cycles"),
          .regrouping_cycles = fitted.at("regrouping_cycles"),
          .launch_cycles = fitted.at("launch_cycles"),
          .launch_hiding_cycles = fitted.at("launch_hiding_cycles"),
          .crowding_cycles = fitted.at("crowding_cycles"),
          .idle_unit_penalty = fitted.at("idle_unit_penalty"),
          .uneven_load_penalty = fitted.at("uneven_load_penalty")};
}

}  // namespace memroof::model
