#include "import/formats/spool/assembly.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <set>
#include <span>

#include "devices/properties.hpp"
#include "spool/folder.hpp"

namespace memroof::import::spools {
namespace {

std::map<std::string, double> properties_of(const spool::Device& facts) {
  namespace property = devices::property;
  std::map<std::string, double> properties{
      {property::compute_units, facts.compute_units},
      {property::waves_per_unit, facts.waves_per_unit},
      {property::wave_size, 32},
      {property::clock_hz, facts.clock_khz * 1e3},
      {property::memory_clock_hz, facts.memory_clock_khz * 1e3},
      {property::memory_bus_bits, facts.memory_bus_bits},
      {property::l2_bytes, facts.l2_bytes},
      {property::memory_bytes, static_cast<double>(facts.memory_bytes)}};
  std::erase_if(properties, [](const auto& entry) { return entry.second == 0; });
  return properties;
}

std::string vendor_of(const spool::OpenclDevice& facts) {
  constexpr std::uint32_t nvidia = 0x10de;
  constexpr std::uint32_t amd = 0x1002;
  if (facts.pci_vendor_id == nvidia) return "nvidia";
  return facts.pci_vendor_id == amd ? "amd" : "";
}

// The driver and the trace round registers and count reserved shared memory differently.
bool same_launch_arguments(const profile::Shape& a, const profile::Shape& b) {
  constexpr std::int64_t reserved_shared_bytes = 1024;
  return a.grid == b.grid && a.block == b.block &&
         std::abs(std::int64_t{a.shared_bytes.value_or(0)} - b.shared_bytes.value_or(0)) <=
             reserved_shared_bytes;
}

}  // namespace

Assembly::Assembly() { builder.profile.runs.push_back({.source = "memroof"}); }

profile::Id Assembly::device(const spool::Device& facts, const std::string& uuid,
                             const std::string& name, profile::Id run) {
  auto& devices = builder.profile.devices;
  const auto known = std::ranges::find(devices, uuid, &profile::Device::uuid);
  if (known != devices.end()) return static_cast<profile::Id>(known - devices.begin());
  const auto capability = facts.compute_capability;
  return profile::append(devices,
                         {.run = run,
                          .vendor = "nvidia",
                          .name = name,
                          .arch = capability == 0 ? "" : "sm_" + std::to_string(capability),
                          .uuid = uuid,
                          .ordinal = facts.id,
                          .properties = properties_of(facts)});
}

profile::Id Assembly::device(const spool::OpenclDevice& facts, const std::string& uuid,
                             const std::string& name, profile::Id run) {
  const std::string vendor = vendor_of(facts);
  // Others' UUIDs may name the model, and so be the same on every host.
  const std::string unique_id = vendor == "nvidia" ? uuid : "";
  auto& devices = builder.profile.devices;
  const auto known = std::ranges::find_if(devices, [&](const profile::Device& device) {
    if (!unique_id.empty()) return device.uuid == unique_id;
    return device.run == run && device.name == name && device.ordinal == facts.ordinal;
  });
  if (known != devices.end()) return static_cast<profile::Id>(known - devices.begin());
  auto properties = properties_of({.compute_units = facts.compute_units,
                                   .clock_khz = static_cast<std::uint32_t>(facts.clock_khz),
                                   .memory_bytes = facts.memory_bytes});
  properties.erase(devices::property::wave_size);
  return profile::append(devices, {.run = run,
                                   .vendor = vendor,
                                   .name = name,
                                   .uuid = unique_id,
                                   .ordinal = facts.ordinal,
                                   .properties = std::move(properties)});
}

profile::Id Assembly::sampled_device(std::uint32_t ordinal) {
  if (const auto known = launcher_devices.find(ordinal); known != launcher_devices.end()) {
    return known->second;
  }
  warn("samples-unplaced"_id,
       fmt::format("{} is cut short or missing, so nothing says which GPU the samples came from. "
                   "Kernels may have no traffic figures.",
                   spool::run_file));
  keeps_all_samples = true;
  return profile::append(builder.profile.devices, {.vendor = "nvidia", .ordinal = ordinal});
}

profile::Id Assembly::run_on(const std::string& host) {
  const auto launcher_host = settings.find(spool::setting::host);
  if (launcher_host == settings.end() || launcher_host->second == host) return 0;
  auto& runs = builder.profile.runs;
  const auto known = std::ranges::find(runs, host, &profile::Run::host);
  if (known != runs.end()) return static_cast<profile::Id>(known - runs.begin());
  warn("host-not-sampled"_id,
       "Processes on other hosts than the launcher's have times but no sampled traffic. To sample "
       "every host, put 'memroof record' after mpirun or srun.");
  return profile::append(runs, {.source = "memroof", .host = host});
}

void Assembly::warn(const std::string& id, const std::string& text) {
  auto& notes = builder.profile.notes;
  if (std::ranges::find(notes, text, &profile::Note::text) == notes.end())
    notes.push_back({id, text});
}

profile::Profile Assembly::finish() {
  describe_run();
  warn_of_cut_files();
  drop_unused_devices();
  trim_samples_to_window();
  match_replayed_shapes();
  return builder.finish();
}

void Assembly::describe_run() {
  namespace setting = spool::setting;
  const auto take = [&](const char* key) {
    const auto entry = settings.extract(key);
    return entry ? entry.mapped() : std::string();
  };
  profile::Run& run = builder.profile.runs.front();
  run.uuid = take(setting::run_uuid);
  run.host = take(setting::host);
  run.command = take(setting::command);
  const std::string status = take(setting::exit_status);
  if (int value = 0;
      std::from_chars(status.data(), status.data() + status.size(), value).ec == std::errc{}) {
    run.exit_status = value;
  } else if (!settings.contains(setting::window_closed_by)) {
    warn("recording-unfinished"_id,
         "The launcher is still running or was killed, so this is the part of the run that reached "
         "the disk.");
  }
  for (const char* path : {setting::cupti, setting::sanitizer, setting::footprint_patch})
    take(path);
  std::erase_if(settings, [](const auto& entry) {
    return entry.second.empty() || entry.first.starts_with(setting::exact_counters_for);
  });
  run.settings = settings;
  for (profile::Run& remote : std::span(builder.profile.runs).subspan(1)) {
    const std::string host = remote.host;
    remote = run;
    remote.host = host;
  }
}

void Assembly::warn_of_cut_files() {
  if (has_unfinished_file) {
    warn("spool-cut-short"_id,
         "A spool file has no end, as after a kill or on a full disk, so samples or a process's "
         "work may be missing.");
  }
  if (cut_short_pids.empty()) return;
  constexpr std::size_t most_named = 8;
  const auto named = std::span(cut_short_pids).first(std::min(most_named, cut_short_pids.size()));
  const std::size_t others = cut_short_pids.size() - named.size();
  warn("trace-cut-short"_id,
       fmt::format("The trace of process {}{} has no end, so GPU work may be missing: the last "
                   "moments after a crash, a kill, _exit or exec, or all the rest if it is still "
                   "running or could no longer write.",
                   fmt::join(named, ", "), others > 0 ? fmt::format(" and {} more", others) : ""));
}

// All of a host's GPUs are sampled, since any may be used. If none was, their samples stay, to show
// work that we could not trace.
void Assembly::drop_unused_devices() {
  profile::Profile& profile = builder.profile;
  if (profile.launches.empty() && profile.transfers.empty()) return;
  std::vector<profile::Id> new_ids(profile.devices.size(), profile::no_id);
  profile::for_each_id_of<profile::Device>(profile,
                                           [&](profile::Id device) { new_ids[device] = 0; });
  if (keeps_all_samples) {
    for (const auto& series : profile.sample_series) new_ids[series.device] = 0;
  }

  std::vector<profile::Device> used;
  for (std::size_t device = 0; device < new_ids.size(); ++device) {
    if (new_ids[device] == 0) new_ids[device] = profile::append(used, profile.devices[device]);
  }
  profile.devices = std::move(used);
  profile::for_each_id_of<profile::Device>(profile,
                                           [&](auto& device) { device = new_ids[device]; });
  for (auto& series : profile.sample_series) series.device = new_ids[series.device];
  std::erase_if(profile.sample_series,
                [](const auto& series) { return series.device == profile::no_id; });
}

// Sampling starts before a window's tracing and ends after it. The program runs all that while, and
// its traffic there must not pass for that of an unknown process.
void Assembly::trim_samples_to_window() {
  profile::Profile& profile = builder.profile;
  if (!settings.contains(spool::setting::window_closed_by)) return;
  for (auto& series : profile.sample_series) {
    std::int64_t first_ns = std::numeric_limits<std::int64_t>::max();
    std::int64_t last_ns = 0;
    const auto include = [&](const profile::Work& work) {
      if (work.device != series.device) return;
      first_ns = std::min(first_ns, work.start_ns);
      last_ns = std::max(last_ns, work.end_ns);
    };
    std::ranges::for_each(profile.launches, include);
    std::ranges::for_each(profile.transfers, include);
    if (last_ns == 0) continue;
    const auto from = std::ranges::upper_bound(series.end_ns, first_ns) - series.end_ns.begin();
    const auto to = std::ranges::lower_bound(series.start_ns, last_ns) - series.start_ns.begin();
    series = series.part(static_cast<std::size_t>(from), static_cast<std::size_t>(to));
  }
}

// A replayed launch takes the shape of its traced twins, whose traffic it stands for.
void Assembly::match_replayed_shapes() {
  profile::Profile& profile = builder.profile;
  if (profile.counter_tables.empty()) return;
  std::map<profile::Id, std::set<profile::Id>> traced_shapes;
  for (const auto& launch : profile.launches) {
    if (!launch.replayed) traced_shapes[launch.kernel].insert(launch.shape);
  }
  for (auto& launch : profile.launches) {
    if (!launch.replayed) continue;
    const profile::Shape& own = profile.shapes[launch.shape];
    const auto& candidates = traced_shapes[launch.kernel];
    const auto is_twin = [&](profile::Id shape) {
      return same_launch_arguments(own, profile.shapes[shape]);
    };
    auto twin = std::ranges::find_if(candidates, [&](profile::Id shape) {
      return is_twin(shape) && profile.shapes[shape].shared_bytes == own.shared_bytes;
    });
    if (twin == candidates.end()) twin = std::ranges::find_if(candidates, is_twin);
    if (twin != candidates.end()) launch.shape = *twin;
  }
}

}  // namespace memroof::import::spools
