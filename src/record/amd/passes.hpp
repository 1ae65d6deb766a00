#pragma once

// Runs a program under rocprofv3, once for each pass.

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "record/launcher/child.hpp"

namespace memroof::record::amd {

// The launches whose counters are read. A trace always holds them all.
struct LaunchChoice {
  std::string kernel;  // an ECMAScript regular expression; empty takes every kernel
  std::uint64_t skip = 0;
  std::optional<std::uint64_t> count;  // of each kernel; without it, `skip` does not apply
};

// Throws UserError on a choice that rocprofv3 would abort on, once the program had started.
void check(const LaunchChoice& launches);

struct Pass {
  bool traces = false;                // kernels, copies, HIP calls and ROCTx ranges
  std::vector<std::string> counters;  // they must fit the hardware at once
};

std::vector<std::string> rocprofv3_arguments(const Pass& pass, const LaunchChoice& launches,
                                             const std::filesystem::path& output_folder);

class PassRunner {
 public:
  // Each pass writes to `folder`/pass_<N>. Throws UserError if rocprofv3 would misread that path.
  PassRunner(std::filesystem::path rocprofv3, Invocation program, LaunchChoice launches,
             const std::filesystem::path& folder);

  void add_to_tracing_pass(std::map<std::string, std::string> environment) {
    tracing_environment_ = std::move(environment);
  }

  // False if another pass is pointless: this one wrote nothing, was killed or was interrupted.
  bool run(const Pass& pass);

  [[nodiscard]] const std::vector<std::filesystem::path>& outputs() const { return outputs_; }
  [[nodiscard]] Ending ending() const { return ending_; }  // the first whose status was not 0

 private:
  std::filesystem::path rocprofv3_;
  Invocation program_;
  std::map<std::string, std::string> tracing_environment_;
  LaunchChoice launches_;
  std::filesystem::path folder_;
  off_t input_start_;
  ChildRunner children_;
  std::vector<std::filesystem::path> outputs_;  // of the passes that wrote something
  Ending ending_;
};

}  // namespace memroof::record::amd
