#pragma once

#include <string>
#include <vector>

#include "spool/records.hpp"

namespace memroof::record::nvidia {

struct Gpu {
  spool::Device facts;  // its id is the CUDA ordinal
  std::string uuid;
  std::string name;

  [[nodiscard]] std::string arch() const {
    return "sm_" + std::to_string(facts.compute_capability);
  }
  // What the driver's shares of the memory's peak are shares of; 0 if it does not say.
  [[nodiscard]] double pin_bytes_per_s() const;
};

// What NVIDIA's driver shows to this process.
struct Driver {
  int cuda_version = 0;  // 13000 for 13.0
  std::vector<Gpu> gpus;
  std::string why_no_gpus;
};

// Needs no CUDA toolkit, and makes no context: a context would take device memory from the program.
Driver query_driver();

}  // namespace memroof::record::nvidia
