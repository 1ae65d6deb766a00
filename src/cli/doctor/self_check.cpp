#include "cli/doctor/self_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "cli/common/self_recording.hpp"
#include "record/recorder.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace memroof::cli {
namespace {

// What `bench known-traffic` prints for each of its kernels.
struct KnownTraffic {
  std::string kernel;
  double read_bytes = 0;
  double write_bytes = 0;

  // As a share of the bytes moved.
  [[nodiscard]] double error_of(double read, double written) const {
    return std::max(std::abs(read - read_bytes), std::abs(written - write_bytes)) /
           (read_bytes + write_bytes);
  }
};

// These two throw UserError if the error is too large to trust.
double error_against(const KnownTraffic& known, const analysis::Result& result) {
  const CountedKernels counted = counted_kernels(result, known.kernel);
  const double error = known.error_of(counted.read_bytes, counted.write_bytes);
  constexpr double tolerance = 0.03;
  if (error <= tolerance) return error;
  throw support::UserError(fmt::format(
      "{} should read {} and write {}, but the counters saw {} and {}. Another program may be "
      "using this GPU, or its profiler may count wrongly",
      known.kernel, support::format_bytes(known.read_bytes),
      support::format_bytes(known.write_bytes), support::format_bytes(counted.read_bytes),
      support::format_bytes(counted.write_bytes)));
}

double footprint_error_against(const KnownTraffic& known, const analysis::Result& result) {
  double read_bytes = 0;
  double write_bytes = 0;
  for (const analysis::KernelResult& kernel : result.kernels) {
    if (kernel.name.find(known.kernel) == std::string::npos) continue;
    if (!kernel.footprint)
      throw support::UserError(
          fmt::format("{} has no footprint: {}", known.kernel, kernel.footprint.why()));
    read_bytes += kernel.footprint->read_bytes;
    write_bytes += kernel.footprint->write_bytes;
  }
  const double error = known.error_of(read_bytes, write_bytes);
  constexpr double tolerance = 0.001;
  if (error <= tolerance) return error;
  throw support::UserError(fmt::format(
      "{} should read {} and write {}, but its footprints have {} and {}. {}", known.kernel,
      support::format_bytes(known.read_bytes), support::format_bytes(known.write_bytes),
      support::format_bytes(read_bytes), support::format_bytes(write_bytes),
      result.warnings.empty() ? "The library may not suit the driver"
                              : result.warnings.front().text));
}

report::Check run_known_traffic(const char* subject, record::Mode mode,
                                double (*error_of)(const KnownTraffic&, const analysis::Result&)) {
  try {
    const SelfRecording recording = record_self(
        {"bench", "known-traffic", "--backend", record::records_on_amd() ? "opencl" : "cuda"},
        mode);
    std::istringstream lines(recording.standard_output);
    int kernels = 0;
    double worst_error = 0;
    for (KnownTraffic known; lines >> known.kernel >> known.read_bytes >> known.write_bytes;
         ++kernels) {
      worst_error = std::max(worst_error, error_of(known, recording.result));
    }
    if (recording.exit_status != 0 || kernels == 0)
      throw support::UserError(
          "the kernels of known traffic did not run; the message above says why");
    return {report::CheckState::ok, subject,
            fmt::format("{} kernels of known traffic were measured to within {:.2f}%", kernels,
                        100 * worst_error)};
  } catch (const support::UserError& failure) {
    const std::string_view why = failure.what();
    return {report::CheckState::failed, subject,
            fmt::format("{}{}", why, why.ends_with('.') ? "" : ".")};
  }
}

}  // namespace

report::Check check_known_traffic() {
  return run_known_traffic("Self-check", record::Mode::sample, error_against);
}

report::Check check_known_footprints() {
  return run_known_traffic("Footprints", record::Mode::footprint, footprint_error_against);
}

}  // namespace memroof::cli
