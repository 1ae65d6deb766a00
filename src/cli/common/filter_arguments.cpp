#include "cli/common/filter_arguments.hpp"

#include <CLI/CLI.hpp>

#include "cli/common/choice_option.hpp"
#include "cli/common/quantity_option.hpp"
#include "devices/hardware.hpp"
#include "support/units.hpp"

namespace memroof::cli {

void FilterArguments::add_to(CLI::App& command) {
  using enum analysis::Grouping;
  add_choice<analysis::Grouping>(
      command, "--by", by,
      {{"kernel", kernel},
       {"operator", operator_name},
       {"module", module},
       {"line", line},
       {"buffer", buffer}},
      "Also add the work up by the code that issued it, or by the buffers that it touched");
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->group("Selecting launches");
  };
  add("--kernel", untimed.kernel, "REGEX",
      "Kernels whose name, or else mangled name, equals this or contains a match (RE2 syntax)");
  add("--dispatch", untimed.dispatches, "ID[,ID...]",
      "Launches with these ids: the input's own, or else their positions in the process")
      ->delimiter(',')
      ->allow_extra_args(false);
  add("--range", untimed.range, "NAME", "Work issued inside this NVTX or ROCTx range");
  add("--from", from, "TIME",
      "Work that starts this long after the first work, or later: 1.5 (seconds), 200ms");
  add("--to", to, "TIME", "Work that starts before this time");
  command
      .add_flag("--whole-run", untimed.whole_run,
                "Include set-up, and what lies outside cudaProfilerStart and cudaProfilerStop")
      ->group("Selecting launches");
}

analysis::Options FilterArguments::options(const std::string& device,
                                           const std::optional<std::string>& peak_bandwidth) const {
  analysis::Options checked{.filter = untimed, .device = device, .by = by};
  checked.filter.from_ns = quantity_option("--from", from, support::parse_nanoseconds);
  checked.filter.to_ns = quantity_option("--to", to, support::parse_nanoseconds);
  checked.peak_bytes_per_s =
      quantity_option("--peak-bandwidth", peak_bandwidth, support::parse_rate);
  if (!device.empty()) devices::resolve({}, {.device = device});  // refuses an unknown name
  return checked;
}

}  // namespace memroof::cli
