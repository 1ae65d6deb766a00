#include "cli/common/self_recording.hpp"

#include <fmt/format.h>

#include <fstream>
#include <iterator>

#include "analysis/analysis.hpp"
#include "record/recorder.hpp"
#include "support/error.hpp"
#include "support/install_paths.hpp"
#include "support/scratch_folder.hpp"

namespace memroof::cli {

SelfRecording record_self(const std::vector<std::string>& arguments, record::Mode mode) {
  const support::ScratchFolder scratch;
  const auto spool_folder = scratch.path() / "spool";
  std::filesystem::create_directory(spool_folder);
  record::Options options{.command = arguments,
                          .mode = mode,
                          .levels = metrics::Goal::hbm,
                          .no_sites = true,
                          .count = 1000,
                          .program_output = scratch.path() / "output"};
  options.command.insert(options.command.begin(), support::own_executable());
  // A Sanitizer library that does not suit the driver may hang.
  if (mode == record::Mode::footprint)
    options.command.insert(options.command.begin(),
                           {"timeout", "--foreground", "-s", "KILL", "60"});

  const auto recorder = record::make_recorder(options);
  const int status = recorder->run(spool_folder).status;
  std::ifstream output(options.program_output);
  return {status,
          {std::istreambuf_iterator<char>(output), {}},
          analysis::Analysis(recorder->read_profile(spool_folder)).report()};
}

CountedKernels counted_kernels(const analysis::Result& result, std::string_view name) {
  const auto uncounted = [&] {
    std::string reason = result.warnings.empty() ? fmt::format("{} was not counted", name)
                                                 : result.warnings.front().text;
    if (reason.ends_with('.')) reason.pop_back();
    return support::UserError(reason);
  };
  CountedKernels totals;
  for (const analysis::KernelResult& kernel : result.kernels) {
    if (kernel.name.find(name) == std::string::npos) continue;
    const auto& hbm = kernel.traffic[Level::hbm];
    if (!hbm || !hbm->read_bytes || !hbm->write_bytes) throw uncounted();
    totals.calls += static_cast<double>(kernel.calls);
    totals.read_bytes += *hbm->read_bytes;
    totals.write_bytes += *hbm->write_bytes;
  }
  if (totals.read_bytes + totals.write_bytes <= 0) throw uncounted();
  return totals;
}

}  // namespace memroof::cli
