#include "commands/record_nvidia.hpp"

#include <fmt/core.h>
#include <regex.h>

#include "collect/nvidia/counters.hpp"
#include "collect/opencl_loader.hpp"
#include "spool/rank.hpp"
#include "support/pattern.hpp"

namespace memroof::commands {
namespace {

// The tracer matches names with the C library, which reads \d or (?i) as something else.
void require_posix_expression(const std::string& expression) {
  regex_t compiled;
  const bool compiles = regcomp(&compiled, expression.c_str(), REG_EXTENDED | REG_NOSUB) == 0;
  if (compiles) regfree(&compiled);
  if (!compiles || support::Pattern(R"((^|[^\\])\\[dD])").found_in(expression)) {
    throw support::UserError(
        fmt::format("--kernel '{}' is not a POSIX extended regular expression. Write [0-9] for a "
                    "digit, and put "
                    "a backslash before ( ) [ ] * + ? to match them.",
                    expression));
  }
}

collect::nvidia::Counters chosen_counters(const RecordOptions& options) {
  using collect::nvidia::Counters;
  if (options.counters != "gpm")
    return options.counters == "pm" ? Counters::pm : Counters::automatic;
  if (options.mode != "sample" || options.levels == "all" || options.interval) {
    throw support::UserError(
        "--counters gpm samples HBM alone, every 100 ms. Leave out --mode, --levels and "
        "--interval.");
  }
  return Counters::gpm;
}

}  // namespace

collect::nvidia::Plan nvidia_plan(const RecordOptions& options) {
  using collect::nvidia::Mode;
  const support::Pattern reports_filter(options.kernel);  // a bad one must not wait for the report
  if (options.mode == "exact") require_posix_expression(options.kernel);
  const auto counters_for = [catalog = metrics::Catalog::load(),
                             goal = options.goal()](const collect::nvidia::Gpu& gpu) {
    try {
      return metrics::plan_counters(catalog, "nvidia", gpu.arch(), goal).passes.at(0);
    } catch (const support::UserError& no_plan) {
      throw collect::nvidia::CountersRefused(no_plan.what());
    }
  };
  const Mode counting = options.mode == "exact" ? Mode::exact : Mode::sample;
  return {.mode = options.mode == "trace" ? Mode::trace : counting,
          .counters_for = counters_for,
          .interval = options.levels == "all" && !options.interval ? std::chrono::microseconds(200)
                                                                   : options.interval,
          .launches = {options.kernel, options.range, options.skip, options.count},
          .counters = chosen_counters(options),
          .api_calls = options.api_calls,
          .shares_samplers = spool::is_one_of_several_ranks()};
}

std::map<std::string, std::string> traced_environment(const collect::nvidia::Recording& recording,
                                                      const std::filesystem::path& spool_folder) {
  auto environment = recording.environment();
  environment.merge(collect::opencl_environment(spool_folder));
  return environment;
}

collect::Ending record_nvidia(const RecordOptions& options,
                              const std::filesystem::path& spool_folder) {
  const auto plan = nvidia_plan(options);
  collect::ChildRunner runner;
  collect::RunLog log(spool_folder, options.command, options.keep_arguments);
  const auto ending = [&] {
    const collect::nvidia::Recording recording(collect::nvidia::query_driver(), plan, log);
    return runner.run({options.command, traced_environment(recording, spool_folder),
                       options.program_output, options.program_output.empty()});
  }();
  log.finish(ending.status);
  return ending;
}

}  // namespace memroof::commands
