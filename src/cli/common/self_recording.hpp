#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/result.hpp"
#include "record/options.hpp"

namespace memroof::cli {

struct SelfRecording {
  int exit_status = 0;
  std::string standard_output;
  // Where counters could not be read its kernels have no traffic, and its warnings say why.
  analysis::Result result;
};

// Runs `memroof ARGUMENTS...` under the NVIDIA recorder, which is how `bench` and `doctor` get
// counters for their own kernels. Nothing is left on disk.
SelfRecording record_self(const std::vector<std::string>& arguments,
                          record::Mode mode = record::Mode::sample);

struct CountedKernels {
  double calls = 0;
  double read_bytes = 0;
  double write_bytes = 0;
};

// The HBM totals of all kernels whose name holds `name`. Throws UserError, whose text is the
// reason, if they have none.
CountedKernels counted_kernels(const analysis::Result& result, std::string_view name);

}  // namespace memroof::cli
