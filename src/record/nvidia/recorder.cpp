#include "record/nvidia/recorder.hpp"

#include <fmt/format.h>
#include <regex.h>

#include "import/import.hpp"
#include "record/launcher/opencl_loader.hpp"
#include "record/nvidia/counters.hpp"
#include "record/nvidia/windows.hpp"
#include "spool/rank.hpp"
#include "support/pattern.hpp"

namespace memroof::record::nvidia {
namespace {

// The tracer matches names with the C library, which reads \d or (?i) as something else.
void require_posix_expression(const std::string& expression) {
  regex_t compiled;
  const bool compiles = regcomp(&compiled, expression.c_str(), REG_EXTENDED | REG_NOSUB) == 0;
  if (compiles) regfree(&compiled);
  if (!compiles || support::Pattern(R"((^|[^\\])\\[dD])").found_in(expression)) {
    throw support::UserError(
        fmt::format("--kernel '{}' is not a POSIX extended regular expression. Write [0-9] for a "
                    "digit, and put a backslash before ( ) [ ] * + ? to match them.",
                    expression));
  }
}

class CuptiRecorder final : public Recorder {
 public:
  explicit CuptiRecorder(const Options& options) : options_(options) {}

  Ending run(const std::filesystem::path& folder) override {
    const auto plan = make_plan(options_);
    ChildRunner runner;
    RunLog log(folder, options_);
    auto ending = [&] {
      const Collection collection(query_driver(), plan, log);
      return runner.run({options_.command, traced_environment(collection, folder),
                         options_.program_output,
                         options_.program_output.empty() && !options_.runs_again});
    }();
    if (options_.mode == Mode::footprint && options_.until_measured &&
        ending.status == 128 + SIGTERM && !runner.interrupted())
      ending.status = 0;  // We ended it ourselves.
    log.finish(ending.status);
    return ending;
  }

  Ending run_windows(const Output& first, const FinishWindow& finish) override {
    if (options_.mode >= Mode::exact) throw support::UserError(no_windows);
    return record_windows(options_, first, finish);
  }

  [[nodiscard]] profile::Profile read_profile(const std::filesystem::path& folder) const override {
    return import::read(folder, {.keep_arguments = options_.keep_arguments});
  }
  [[nodiscard]] bool folder_is_complete() const override { return true; }

 private:
  const Options& options_;
};

}  // namespace

Plan make_plan(const Options& options) {
  const bool all_levels = options.levels == metrics::Goal::levels;
  if (options.counters == Counters::gpm &&
      (options.mode != Mode::sample || all_levels || options.interval)) {
    throw support::UserError(
        "--counters gpm samples HBM alone, every 100 ms. Leave out --mode, --levels and "
        "--interval.");
  }
  const support::Pattern reports_filter(options.kernel);  // a bad one must not wait for the report
  if (options.mode >= Mode::exact) require_posix_expression(options.kernel);
  const auto counters_for = [catalog = metrics::Catalog::load(),
                             goal = options.goal()](const Gpu& gpu) {
    try {
      return metrics::plan_counters(catalog, "nvidia", gpu.arch(), goal).passes.at(0);
    } catch (const support::UserError& no_plan) {
      throw CountersRefused(no_plan.what());
    }
  };
  return {.mode = options.mode,
          .counters_for = counters_for,
          .interval =
              all_levels && !options.interval ? std::chrono::microseconds(200) : options.interval,
          .launches = {options.kernel, options.range, options.skip, options.count},
          .counters = options.counters,
          .api_calls = options.api_calls,
          .shares_samplers = spool::is_one_of_several_ranks(),
          .until_measured = options.until_measured};
}

std::map<std::string, std::string> traced_environment(const Collection& collection,
                                                      const std::filesystem::path& spool_folder) {
  auto environment = collection.environment();
  environment.merge(opencl_environment(spool_folder));
  return environment;
}

std::unique_ptr<Recorder> make_recorder(const Options& options) {
  return std::make_unique<CuptiRecorder>(options);
}

}  // namespace memroof::record::nvidia
