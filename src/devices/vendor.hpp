#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace memroof::devices {

// A GPU maker's words and traits, from data/vendors.toml.
struct Vendor {
  std::string wave;  // the threads that run in step
  std::string unit;  // that runs blocks
  std::string block;
  std::string lds;
  std::string lds_column;  // for the head of a narrow column
  std::string scratch;     // where registers spill
  std::string scratch_memory;
  std::string hbm_bytes_are;  // a clause on where they are counted

  // These say how to read its counters.
  bool separate_fp64_units = false;      // else all types take turns on one vector pipe
  bool counts_foreign_requests = false;  // L2 tells the requests of other work apart
  double l2_write_overcount = 0;         // the most that a written byte counts as
  double l2_upper_bound_overcount = 0;   // likewise for any byte of an upper bound

  // These are for the models.
  std::int64_t least_matrix_rows = 0;        // of a matrix instruction
  bool loads_wait_in_l1 = false;             // so L1 limits the bytes in flight
  double idle_latency_ns = 0;                // of HBM
  double nontemporal_room = 0;               // the share of such a store that stays in the cache
  double l2_usable_share = 0;                // of its size, from which reuse starts to fail
  double l2_spent_share = 0;                 // from which no reuse is left
  double l2_halved_above_bytes = 0;          // each half keeps its own copy of a line; 0 for never
  std::map<std::string, double> gemm_costs;  // as in model::KernelCosts; empty if none were fitted
  std::string gemm_fitted_arch;
  std::string gemm_fitted_device;
};

// `id` is Hardware::vendor. An unknown one gets the defaults.
const Vendor& vendor_of(std::string_view id);

}  // namespace memroof::devices
