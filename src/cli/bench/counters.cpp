#include "cli/bench/counters.hpp"

#include <fmt/format.h>

#include "bench/ceilings/streams.hpp"
#include "cli/common/self_recording.hpp"
#include "support/error.hpp"
#include "support/messages.hpp"

namespace memroof::cli {
namespace {

// Throws UserError, whose text is the reason to report, if there is no recording.
analysis::Result recorded_bench(const BenchArguments& arguments, const std::string& backend,
                                std::vector<std::string> command) {
  if (arguments.no_counters) throw support::UserError("--no-counters was given");
  if (backend != "cuda") throw support::UserError("bench counts only CUDA kernels by itself");
  command.insert(command.begin(), "bench");
  command.insert(command.end(), {"--backend", backend, "--gpu", std::to_string(arguments.gpu)});
  SelfRecording recording = record_self(command);
  if (recording.exit_status != 0) throw support::UserError("the run under the recorder failed");
  return std::move(recording.result);
}

}  // namespace

void count_hbm_mixes(const BenchArguments& arguments, std::size_t buffer_bytes,
                     devices::Ceilings& ceilings) {
  if (ceilings.hbm_mixes.empty()) return;
  try {
    const analysis::Result recording = recorded_bench(
        arguments, ceilings.backend, {"known-traffic", "--buffer", std::to_string(buffer_bytes)});
    const std::vector<bench::KnownKernel> known = bench::ceilings::known_traffic(buffer_bytes);
    for (std::size_t mix = 0; mix < known.size(); ++mix) {
      const CountedKernels counted = counted_kernels(recording, known[mix].name);
      const double share = (counted.read_bytes + counted.write_bytes) /
                           (known[mix].read_bytes + known[mix].write_bytes);
      ceilings.hbm_mixes.at(mix).counted_hbm_share = share;
      if (share > 0.97 && share < 1.03) continue;
      support::tell(fmt::format(
          "counters saw {:.0f}% of the bytes of '{}', so distrust its rate: {}", 100 * share,
          ceilings.hbm_mixes[mix].name,
          share < 1 ? "a cache served the rest" : "another program may be using the GPU"));
    }
  } catch (const std::runtime_error& error) {
    ceilings.unknown["hbm_mixes.counted_hbm_share"] = error.what();
  }
}

void count_laplacian(const BenchArguments& arguments, bench::LaplacianResult& result) {
  if (result.fits_in_cache) {
    result.why_uncounted = "most of the grid would come from cache";
    return;
  }
  std::vector<std::string> command{"laplacian", "--launch-only",
                                   "--size",    arguments.size,
                                   "--type",    std::string(type_of(result.type).name),
                                   "--rows",    std::to_string(result.rows_per_thread)};
  if (arguments.subdomains)
    command.insert(command.end(), {"--subdomains", std::to_string(*arguments.subdomains)});
  for (const std::string& rung : arguments.rungs) command.insert(command.end(), {"--rung", rung});
  try {
    const analysis::Result recording = recorded_bench(arguments, result.device.backend, command);
    for (bench::RungResult& rung : result.rungs) {
      const CountedKernels counted =
          counted_kernels(recording, fmt::format("laplacian_{}", name_of(rung.rung)));
      const double sweeps = counted.calls / rung.launches;
      rung.counted_read_bytes = counted.read_bytes / sweeps;
      rung.counted_write_bytes = counted.write_bytes / sweeps;
      rung.fetch_efficiency_pct = 100 * result.needed_read_bytes / *rung.counted_read_bytes;
    }
  } catch (const std::runtime_error& error) {
    result.why_uncounted = error.what();
  }
}

}  // namespace memroof::cli
