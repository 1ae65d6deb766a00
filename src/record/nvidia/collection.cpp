#include "record/nvidia/collection.hpp"

#include <fmt/ranges.h>

#include "record/nvidia/counters.hpp"
#include "record/nvidia/gpm_counters.hpp"
#include "spool/folder.hpp"
#include "spool/marks.hpp"

namespace memroof::record::nvidia {
namespace {

void log_choice(const LaunchChoice& launches, RunLog& log) {
  namespace setting = spool::setting;
  log.set(setting::exact_kernel, launches.kernel);
  log.set(setting::exact_range, launches.range);
  log.set(setting::exact_skip, std::to_string(launches.skip));
  log.set(setting::exact_count, std::to_string(launches.count));
}

void log_plan(const Plan& plan, RunLog& log) {
  log.set(spool::setting::mode, plan.mode == Mode::sample ? "sample" : "exact");
  if (plan.mode == Mode::sample) return;
  log.set(spool::setting::cache_policy, "none");  // CUPTI offers no flush between its passes
  log_choice(plan.launches, log);
}

std::map<std::string, std::string> injecting(const std::filesystem::path& tracer,
                                             const RunLog& log) {
  return {{spool::folder_variable, log.folder()},
          {"CUDA_INJECTION64_PATH", tracer},
          {"NVTX_INJECTION64_PATH", tracer}};
}

std::map<std::string, std::string> prepare_footprints(const Plan& plan, RunLog& log) {
  const FootprintTools tools = find_footprint_tools();
  log.set(spool::setting::mode, "footprint");
  log.set(spool::setting::sanitizer, tools.sanitizer);
  log.set(spool::setting::footprint_patch, tools.patch);
  if (plan.until_measured) log.set(spool::setting::until_measured, "yes");
  log_choice(plan.launches, log);
  return injecting(tools.tracer, log);
}

}  // namespace

Collection::Collection(const Driver& driver, const Plan& plan, RunLog& log) {
  log.set(spool::setting::mode, "trace");
  if (driver.gpus.empty()) {
    log.warn("no-gpu"_id,
             fmt::format("No GPU was found ({}), so only OpenCL commands are recorded, "
                         "with times but no traffic figures.",
                         driver.why_no_gpus));
    return;
  }
  for (const Gpu& gpu : driver.gpus) log.add(gpu.facts, spool::texts({gpu.uuid, gpu.name}));
  if (plan.mode == Mode::footprint) {
    environment_ = prepare_footprints(plan, log);
    return;
  }

  const Tools tools = find_tools(driver.cuda_version);
  if (!tools.why_missing.empty()) {
    const bool may_use_gpm = plan.mode != Mode::trace && plan.counters != Counters::pm;
    bool sampling = false;
    for (const Gpu& gpu : driver.gpus) sampling |= may_use_gpm && start_gpm(gpu, log).empty();
    log.warn("tracer-unavailable"_id,
             fmt::format("The program runs {}: {}",
                         sampling ? "untraced, with only each GPU's HBM share from NVML's GPM"
                                  : "unobserved",
                         tools.why_missing));
    return;
  }
  log.set(spool::setting::cupti, tools.cupti);
  if (plan.api_calls) log.set(spool::setting::api_calls, "yes");
  environment_ = injecting(tools.tracer, log);
  if (plan.mode == Mode::trace) return;

  // A lone GPU is sampled from the start, which also shows work that cannot be traced.
  if (driver.gpus.size() == 1)
    spool::set_mark(spool::use_mark(log.folder(), driver.gpus.front().uuid));
  bool counting = false;
  for (const Gpu& gpu : driver.gpus) counting |= start_counters(gpu, tools, plan, log);
  if (counting) log_plan(plan, log);
}

bool Collection::start_counters(const Gpu& gpu, const Tools& tools, const Plan& plan, RunLog& log) {
  const auto warn_of_no_traffic = [&](const std::string& why) {
    log.warn("counters-unavailable"_id,
             fmt::format("GPU {} gets times but no traffic figures: {}", gpu.facts.id, why));
  };
  if (plan.counters == Counters::gpm) {
    if (const auto why = start_gpm(gpu, log); !why.empty()) warn_of_no_traffic(why + ".");
    return false;
  }
  try {
    const auto counters = plan.counters_for(gpu);
    if (plan.mode == Mode::sample) {
      const auto interval = plan.interval.value_or(usual_interval(counters));
      log.set(spool::setting::interval_ns, std::to_string(interval.count()));
    }
    if (plan.mode == Mode::sample && plan.shares_samplers) {
      subscriptions_.push_back(
          std::make_unique<shared_sampler::Subscription>(shared_sampler::Request{
              log.folder(),
              gpu.facts.id,
              tools.cupti,
              {gpu.uuid, plan.interval.value_or(std::chrono::nanoseconds(0)).count(), counters}}));
    } else if (plan.mode == Mode::sample) {
      samplers_.push_back(std::make_unique<Sampler>(
          start_pm_sampling(
              tools.cupti, gpu,
              {counters, plan.interval, !spool::has_mark(spool::use_mark(log.folder(), gpu.uuid))}),
          log.folder(), gpu.facts.id, gpu.uuid));
    } else {
      require_counter_access(tools.cupti, gpu);
      log.set(spool::setting::exact_counters_for + gpu.arch(),
              fmt::format("{}", fmt::join(counters, " ")));
    }
    return true;
  } catch (const CountersRefused& refusal) {
    if (plan.counters == Counters::pm) {
      warn_of_no_traffic(refusal.what());
    } else if (const auto why = start_gpm(gpu, log); !why.empty()) {
      warn_of_no_traffic(fmt::format("{} NVML cannot stand in: {}.", refusal.what(), why));
    } else {
      log.warn("counters-from-gpm"_id,
               fmt::format("GPU {} gets an HBM share for the run and its steps from NVML's GPM, "
                           "but none for kernels: {}",
                           gpu.facts.id, refusal.what()));
    }
    return false;
  }
}

std::string Collection::start_gpm(const Gpu& gpu, RunLog& log) {
  try {
    samplers_.push_back(
        std::make_unique<Sampler>(start_gpm_sampling(gpu), log.folder(), gpu.facts.id, gpu.uuid));
    log.set(spool::setting::mode, "sample");
    return "";
  } catch (const CountersRefused& refusal) {
    return refusal.what();
  }
}

}  // namespace memroof::record::nvidia
