#include "record/amd/recorder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "import/formats/amd/blits.hpp"
#include "import/formats/amd/names.hpp"
#include "import/formats/spool/marked_sites.hpp"
#include "import/import.hpp"
#include "record/amd/machine.hpp"
#include "record/amd/passes.hpp"
#include "record/launcher/opencl_loader.hpp"
#include "record/launcher/run_log.hpp"
#include "spool/folder.hpp"
#include "support/install_paths.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace memroof::record::amd {
namespace {

// Empty if the driver shows no GPU, or GPUs of several kinds.
std::string evident_arch() {
  if (std::string chosen = chosen_arch(); !chosen.empty()) return chosen;
  const auto gpus = find_gpus();
  if (gpus.empty()) return "";
  // A processor's own small GPU is seldom the one in use.
  constexpr std::uint64_t times_larger = 4;
  const Gpu largest = std::ranges::max(gpus, {}, &Gpu::compute_units);
  const auto is_no_rival = [&](const Gpu& gpu) {
    return gpu.arch == largest.arch || times_larger * gpu.compute_units <= largest.compute_units;
  };
  return std::ranges::all_of(gpus, is_no_rival) ? largest.arch : "";
}

std::string busiest_arch(const profile::Profile& trace) {
  std::map<std::string, std::int64_t> busy_ns;
  for (const auto& launch : trace.launches) {
    busy_ns[trace.devices[launch.device].arch] += launch.timed() ? launch.duration_ns() : 0;
  }
  if (busy_ns.empty()) throw support::UserError("the program launched no kernel.");
  return std::ranges::max_element(busy_ns, {}, &decltype(busy_ns)::value_type::second)->first;
}

LaunchChoice launch_choice(const Options& options) {
  LaunchChoice launches{options.kernel, options.skip};
  if (options.count_given || options.skip > 0) launches.count = options.count;
  check(launches);
  if (!options.range.empty()) {
    support::tell("rocprofv3 cannot choose launches by range, so --range only narrows the report.");
  }
  if (options.interval) support::tell("--interval is not applied: AMD GPUs are not sampled.");
  return launches;
}

// rocprofv3 sees an OpenCL program's kernels, but not its calls or queues, and sees its transfers
// as the driver's own kernels. So the layer's trace gives the timeline, and rocprofv3 the counters.
// Spools with no work hold the sites of a HIP program, whose trace is the first pass.
void take_in_spools(std::vector<import::Part>& passes, const std::filesystem::path& folder) {
  const auto spools = std::ranges::find(passes, "opencl", &import::Part::origin);
  if (spools == passes.end() || passes.size() == 1) return;
  passes.front().profile =
      import::spools::with_marked_sites(std::move(passes.front().profile), folder);
  if (spools->profile.launches.empty()) {
    if (spools->profile.transfers.empty()) {
      std::ranges::copy_if(spools->profile.notes, std::back_inserter(passes.front().profile.notes),
                           [](const auto& note) { return note.id == "sites-incomplete"_id; });
      passes.erase(spools);
    }
    return;
  }
  for (auto& pass : passes) {
    if (&pass == &*spools) continue;
    for (auto& run : pass.profile.runs) run.has_timeline = false;
  }
}

// The loader parts its list at spaces and colons, so a path that has one cannot be preloaded.
std::map<std::string, std::string> sites_environment(const std::filesystem::path& spool_folder) {
  const std::string module = support::module_path("hip_sites");
  if (module.find_first_of(" :") != std::string::npos || !std::filesystem::exists(module)) {
    support::tell(fmt::format("No sites are learned, as {} cannot be preloaded.", module));
    return {};
  }
  const char* others = std::getenv("LD_PRELOAD");
  return {{spool::folder_variable, std::filesystem::absolute(spool_folder)},
          {"LD_PRELOAD", others != nullptr ? fmt::format("{}:{}", others, module) : module}};
}

// Such is a pass whose counters were all dropped, or whose filter chose no launch.
bool has_no_rows(const std::filesystem::path& folder) {
  const auto has_rows = [](const std::filesystem::directory_entry& entry) {
    if (entry.is_directory() || entry.path().string().ends_with("_agent_info.csv")) return false;
    std::ifstream file(entry.path());
    std::string line;
    return entry.path().extension() != ".csv" || (std::getline(file, line) && file.peek() != EOF);
  };
  return std::ranges::none_of(std::filesystem::recursive_directory_iterator(folder), has_rows);
}

// rocprofv3 only warns of a counter that it does not know, and goes on.
std::string refused_counters(const std::vector<std::vector<std::string>>& planned,
                             const profile::Profile& profile) {
  if (profile.counter_tables.empty()) return {};  // a filter may have chosen no launch
  std::set<std::string> refused;
  for (const auto& pass : planned) {
    std::ranges::copy_if(pass, std::inserter(refused, refused.end()), [&](const std::string& name) {
      return std::ranges::none_of(
          profile.counter_tables,
          [counter = import::amd::unified_counter(name).name](const auto& table) {
            return std::ranges::count(table.counters, counter) > 0;
          });
    });
  }
  return fmt::format("{}", fmt::join(refused, " "));
}

class RocprofRecorder final : public Recorder {
 public:
  explicit RocprofRecorder(const Options& options) : options_(options) {}

  Ending run(const std::filesystem::path& folder) override {
    const auto rocprofv3 = find_rocprofv3();
    if (!rocprofv3) {
      throw support::UserError(
          "Recording on an AMD GPU needs rocprofv3, which is not on PATH or in /opt/rocm/bin. "
          "Install ROCm's rocprofiler-sdk package, or set ROCM_PATH.");
    }
    runner_.emplace(*rocprofv3, Invocation{options_.command, {}, options_.program_output},
                    launch_choice(options_), folder);
    const auto opencl_folder = folder / "opencl";
    std::filesystem::create_directory(opencl_folder);
    RunLog opencl_log(opencl_folder, options_);
    auto environment = opencl_environment(opencl_folder);
    if (!options_.no_sites) environment.merge(sites_environment(opencl_folder));
    runner_->add_to_tracing_pass(std::move(environment));
    if (options_.mode == Mode::trace) {
      runner_->run({.traces = true});
    } else {
      count();
    }
    ending_ = runner_->ending();
    outputs_ = runner_->outputs();
    runner_.reset();
    opencl_log.finish(ending_.status);

    // Beside the launcher's file, there is one for each process that used OpenCL or learned sites.
    std::error_code removed;  // as by a program that clears its output folder
    if (std::distance(std::filesystem::directory_iterator(opencl_folder, removed), {}) > 1) {
      outputs_.push_back(opencl_folder);
    } else {
      std::filesystem::remove_all(outputs_.empty() ? folder : opencl_folder, removed);
    }
    return ending_;
  }

  Ending run_windows(const Output& /*first*/, const FinishWindow& /*finish*/) override {
    throw support::UserError(no_windows);
  }

  [[nodiscard]] profile::Profile read_profile(const std::filesystem::path& folder) const override;
  [[nodiscard]] bool folder_is_complete() const override { return false; }

 private:
  void count() {
    if (const std::string arch = evident_arch(); !arch.empty()) {
      auto passes = plan([&] { return std::string(arch); });
      announce(passes.size(), arch, "");
      if (passes.empty()) passes.emplace_back();
      passes.front().traces = true;
      run_passes(passes);
      return;
    }
    if (options_.goal() <= metrics::Goal::bounds) {
      // A second run would repeat the program's side effects unasked.
      warn("counters-unavailable"_id,
           "Only times were recorded, as the driver shows no AMD GPU, or several kinds. Set "
           "MEMROOF_AMD_ARCH (such as gfx942) to the one that the program uses.");
      runner_->run({.traces = true});
      return;
    }
    support::tell(
        "The program runs once to show which AMD GPU it uses, and then once for each pass "
        "of counters. Set MEMROOF_AMD_ARCH (such as gfx942) to save that first run.");
    if (!runner_->run({.traces = true})) return;
    std::string arch;
    const auto passes =
        plan([&] { return arch = busiest_arch(import::read(runner_->outputs()[0])); });
    announce(passes.size(), arch, " more");
    run_passes(passes);
  }

  // No passes, if there is no plan for the chip: a trace is still worth having.
  std::vector<Pass> plan(const std::function<std::string()>& find_arch) {
    const auto goal = options_.goal();
    std::vector<Pass> passes;
    try {
      for (auto& counters : metrics::plan_counters(catalog_, "amd", find_arch(), goal).passes) {
        planned_.push_back(counters);
        passes.push_back({.counters = std::move(counters)});
      }
    } catch (const support::UserError& error) {
      warn("counters-unavailable"_id, fmt::format("Only times were recorded: {}", error.what()));
    }
    return passes;
  }

  static void announce(std::size_t passes, std::string_view arch, std::string_view more) {
    if (passes == 0 || (passes == 1 && more.empty())) return;
    support::tell(fmt::format(
        "The counters of {} take {} {}. The program runs once a pass, so {}{} {}, under "
        "rocprofv3.",
        arch, passes, passes == 1 ? "pass" : "passes", passes, more,
        passes == 1 ? "time" : "times"));
  }

  void run_passes(std::span<const Pass> passes) {
    const std::size_t earlier = runner_->outputs().size();
    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
      if (passes.size() > 1) support::tell(fmt::format("Pass {} of {}.", pass + 1, passes.size()));
      if (!runner_->run(passes[pass])) break;
    }
    const std::size_t done = runner_->outputs().size() - earlier;
    planned_.resize(std::min(done, planned_.size()));
    counted_ = done > 0 && !passes.front().counters.empty();
    if (done == passes.size() || runner_->outputs().empty()) return;
    warn("passes-missing"_id,
         fmt::format("Only {} of {} passes were recorded, so some counters are missing. A run was "
                     "stopped, or rocprofv3 wrote nothing; its own messages say why.",
                     done, passes.size()));
  }

  void warn(std::string id, std::string text) {
    support::tell(text);
    notes_.push_back({std::move(id), std::move(text)});
  }

  const Options& options_;
  metrics::Catalog catalog_ = metrics::Catalog::load();
  std::optional<PassRunner> runner_;
  Ending ending_;
  std::vector<std::filesystem::path> outputs_;  // a folder for each pass, and one of OpenCL spools
  std::vector<profile::Note> notes_;
  std::vector<std::vector<std::string>> planned_;  // the counters of each pass that ran
  bool counted_ = false;
};

profile::Profile RocprofRecorder::read_profile(const std::filesystem::path& /*folder*/) const {
  if (outputs_.empty() && ending_.status > 128) {
    throw support::UserError(
        "rocprofv3 writes only when the program exits, so there is no profile. With "
        "ROCPROF_SIGNAL_HANDLERS=1 it also writes on Ctrl-C, SIGTERM and abort, in place of the "
        "program's own handling of those.");
  }
  if (outputs_.empty()) {
    throw support::UserError(
        "rocprofv3 wrote nothing, so there is no profile. Either the program used no AMD GPU, or "
        "rocprofv3 failed and says why above.");
  }
  // The processes of one pass add up, and the passes count once.
  std::vector<import::Part> passes;
  passes.reserve(outputs_.size());
  for (const auto& folder : outputs_) {
    if (!passes.empty() && has_no_rows(folder)) continue;
    passes.push_back(
        {folder.filename(), import::read(folder, {.combine = import::Combine::ranks,
                                                  .keep_arguments = options_.keep_arguments,
                                                  .is_one_pass = true})});
  }
  take_in_spools(passes, outputs_.back());
  profile::Profile profile = import::join(std::move(passes), import::Combine::passes);
  import::amd::turn_blits_into_transfers(profile);
  std::erase_if(profile.notes, [](const auto& note) { return note.id.starts_with("joined-"); });
  profile.notes.insert(profile.notes.end(), notes_.begin(), notes_.end());
  const std::string refused = refused_counters(planned_, profile);
  if (!refused.empty()) {
    profile.notes.push_back({"counters-unavailable"_id,
                             "This rocprofv3 gave no values for these counters, as it does for "
                             "those that it does not know: " +
                                 refused + "."});
  }
  for (profile::Run& run : profile.runs) {
    if (!refused.empty()) run.settings["refused_counters"] = refused;
    run.exit_status = ending_.status;
    run.settings["mode"] = counted_ ? "exact" : "trace";
  }
  return profile;
}

}  // namespace

std::string chosen_arch() {
  const char* arch = std::getenv("MEMROOF_AMD_ARCH");
  return arch != nullptr ? support::lower_case(arch) : "";
}

std::unique_ptr<Recorder> make_recorder(const Options& options) {
  return std::make_unique<RocprofRecorder>(options);
}

}  // namespace memroof::record::amd
