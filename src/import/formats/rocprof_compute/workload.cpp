// A workload folder of ROCm Compute Profiler (rocprof-compute) or Omniperf.
//
//   sysinfo.csv, roofline.csv      the GPU, and its measured ceilings
//   pmc_perf.csv                   all passes joined (wide) or stacked (long)
//   [results_]pmc_perf_*.csv       the passes one by one, read only where pmc_perf.csv is missing
//   SQ_*LEVEL*.csv                 passes with a running sum that pmc_perf.csv lacks
//   timestamps.csv                 a run without counters

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "import/format.hpp"
#include "import/formats/amd/dispatch_table.hpp"
#include "import/formats/amd/long_counters.hpp"
#include "import/formats/amd/settle.hpp"
#include "import/formats/amd/wide_counters.hpp"
#include "import/formats/rocprof_compute/passes.hpp"
#include "import/formats/rocprof_compute/roofline.hpp"
#include "import/formats/rocprof_compute/sysinfo.hpp"
#include "support/error.hpp"

namespace memroof::import::rocprof_compute {
namespace {

constexpr std::string_view tool_name = "rocprof-compute";

enum class Role : std::uint8_t { none, sysinfo, roofline, all_passes, pass, level_pass, timing };

bool lies_in_workload(const InputFile& file) {
  return std::ranges::any_of(
      std::array{"sysinfo.csv", "sysinfo.csv.gz", "pmc_perf.csv", "pmc_perf.csv.gz"},
      [&](const char* name) {
        std::error_code ignored;
        return std::filesystem::exists(file.path.parent_path() / name, ignored);
      });
}

// A pass has the columns of the rocprof that took it, so only its name tells its part in the whole.
Role role_of(const InputFile& file) {
  if (is_sysinfo(file)) return Role::sysinfo;
  if (is_roofline(file)) return Role::roofline;
  if (!amd::is_dispatch_table(file) || amd::is_from_rocprofv3(file)) {
    return Role::none;
  }
  const std::string_view name = file.name;
  const bool is_long = amd::has_long_counters(file);
  if (name == "pmc_perf.csv") return Role::all_passes;
  if (!is_long && name.find("sq") != name.npos && name.find("level") != name.npos) {
    return Role::level_pass;
  }
  if (is_long || name.starts_with("pmc_perf") || name.starts_with("results_pmc_perf")) {
    return Role::pass;
  }
  return name == "timestamps.csv" && lies_in_workload(file) ? Role::timing : Role::none;
}

bool has_a_workloads_name(const InputFile& file) {
  const std::string_view name = file.name;
  return name.ends_with(".csv") &&
         (name.starts_with("pmc_perf") || name.starts_with("results_pmc_perf") ||
          name.starts_with("sq_") || name == "timestamps.csv" || name == "roofline.csv");
}

class WorkloadFiles {
 public:
  // pmc_perf.csv stands for its whole folder; any other file brings only the GPU's description.
  explicit WorkloadFiles(const Request& request) {
    for (const InputFile& file : request.files) files_.emplace_back(role_of(file), file);
    const bool is_whole = first(Role::all_passes) != nullptr;
    for (InputFile& file : request.neighbours()) {
      const Role role = role_of(file);
      if (role == Role::none && has_a_workloads_name(file)) unreadable_.push_back(file.name);
      const auto is_twin = [&](const auto& known) { return known.second.name == file.name; };
      if (role == Role::none || std::ranges::any_of(files_, is_twin)) continue;
      if (is_whole || role == Role::sysinfo || role == Role::roofline) {
        files_.emplace_back(role, std::move(file));
      }
    }
  }

  [[nodiscard]] std::vector<const InputFile*> all(Role role) const {
    std::vector<const InputFile*> found;
    for (const auto& [its_role, file] : files_) {
      if (its_role == role) found.push_back(&file);
    }
    return found;
  }

  [[nodiscard]] const InputFile* first(Role role) const {
    const auto found = all(role);
    return found.empty() ? nullptr : found.front();
  }

  [[nodiscard]] const std::vector<std::string>& unreadable() const { return unreadable_; }

 private:
  std::vector<std::pair<Role, InputFile>> files_;
  std::vector<std::string> unreadable_;
};

struct PassReader {
  amd::Agents agents;
  CounterFilter wants_counter;
  std::vector<Pass> passes;

  [[nodiscard]] Part read_wide(const InputFile& file) const {
    return amd::read_wide_counters(file, tool_name, agents, wants_counter);
  }

  void add(const InputFile& file) {
    if (!amd::has_long_counters(file)) {
      passes.push_back({read_wide(file)});
      return;
    }
    const amd::LongCounters counters(file, agents);
    for (std::size_t pass = 0; pass < counters.passes(); ++pass) {
      amd::Execution execution(file.path, tool_name, agents);
      counters.give_to(execution, pass);
      passes.push_back({execution.finish(), counters.rows_per_dispatch(pass)});
    }
  }

  // The joined table has this pass's other counters and its share of the time already.
  void add_running_sum(const InputFile& file) {
    Part part = read_wide(file);
    const auto is_running_sum = [](const std::string& name) { return name.ends_with("_ACCUM"); };
    const auto& tables = part.profile.counter_tables;
    if (!tables.empty() && std::ranges::any_of(tables.front().counters, is_running_sum)) {
      passes.push_back({std::move(part), 0});
    }
  }

  void add_all(const WorkloadFiles& files) {
    if (const InputFile* joined = files.first(Role::all_passes)) {
      add(*joined);
      if (!amd::has_long_counters(*joined)) {
        for (const InputFile* file : files.all(Role::level_pass)) add_running_sum(*file);
        return;
      }
    } else {
      for (const InputFile* file : files.all(Role::pass)) add(*file);
      for (const InputFile* file : files.all(Role::level_pass)) add(*file);
    }
    std::ranges::stable_sort(passes, std::greater{},
                             [](const Pass& pass) { return pass.part.profile.launches.size(); });
  }
};

std::optional<SystemInfo> system_info(const WorkloadFiles& files, std::string& why_not) {
  why_not = "The workload has no sysinfo.csv.";
  const InputFile* file = files.first(Role::sysinfo);
  try {
    if (file != nullptr) return read_sysinfo(*file);
  } catch (const support::UserError& error) {
    why_not = fmt::format("sysinfo.csv is unusable ({})", error.what());
  }
  return std::nullopt;
}

void describe_workload_run(profile::Profile& profile, const profile::Run& described) {
  profile::Run& run = profile.runs.front();
  run.host = described.host;
  run.command = described.command;
  run.settings = described.settings;
  for (profile::Process& process : profile.processes) process.command = described.command;
}

bool recognises(const InputFile& file) { return role_of(file) != Role::none; }

std::vector<Part> read(const Request& request) {
  const WorkloadFiles files(request);
  std::string why_no_sysinfo;
  const auto info = system_info(files, why_no_sysinfo);
  PassReader reader{.wants_counter = request.wants_counter};
  if (info) reader.agents.any = info->device;
  reader.add_all(files);

  std::optional<Part> timing;
  if (const InputFile* file = files.first(Role::timing)) timing = reader.read_wide(*file);
  if (reader.passes.empty() && timing) reader.passes.push_back({*std::exchange(timing, {})});
  if (reader.passes.empty() || reader.passes.front().part.profile.launches.empty()) return {};

  profile::Profile profile = merge_passes(std::move(reader.passes), std::move(timing));
  if (info) {
    describe_workload_run(profile, info->run);
  } else {
    profile.notes.push_back(
        {"sysinfo-missing"_id,
         why_no_sysinfo + " The GPU is known only by its counters; name it with --device."});
  }
  if (!files.unreadable().empty()) {
    profile.notes.push_back(
        {"file-skipped"_id, fmt::format("Passed over for being empty, or for a damaged header: {}.",
                                        fmt::join(files.unreadable(), ", "))});
  }
  amd::settle(profile);
  if (const InputFile* file = files.first(Role::roofline)) add_ceilings(file->path, profile);
  std::vector<Part> parts;
  parts.push_back({request.folder, std::move(profile)});
  return parts;
}

}  // namespace

extern const Format format{"ROCm Compute Profiler and Omniperf workloads", recognises, read};

}  // namespace memroof::import::rocprof_compute
