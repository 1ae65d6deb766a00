#include "analysis/diff/caveats.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "support/units.hpp"

namespace memroof::analysis::diff {
namespace {

using Words = std::set<std::string>;

std::string listed(const Words& words) { return fmt::format("{}", fmt::join(words, " and ")); }

void add_kernel_caveats(const Pair& pair, Row& row) {
  const Work& before = pair.before;
  const Work& after = pair.after;
  if (before.communication || after.communication) row.unsteady = "it waits for other GPUs";
  if (row.recounted) return;
  if (pair.has_like_calls() && !before.geometries.empty() && !after.geometries.empty() &&
      before.geometries != after.geometries) {
    row.notes.emplace_back("Its grid or block changed, so a call may not do the same work.");
    if (before.geometries.size() + after.geometries.size() > 2) {
      row.unlike = "its mix of calls changed";
    }
  }
  if (!before.bound || !after.bound) return;
  if (before.bound != after.bound && row.time_ns.verdict != Verdict::same) {
    row.notes.push_back(fmt::format("Its bound went from {} to {}.", name_of(*before.bound),
                                    name_of(*after.bound)));
  }
  if (before.bound != Bound::hbm && after.bound != Bound::hbm && row.cause &&
      row.cause != Cause::rate) {
    row.notes.emplace_back(
        "The memory limits it in neither run, so its bytes may not be the cause.");
  }
}

Words host_memory_of(const Work& work) {
  Words words;
  for (const auto memory : work.host_memory) {
    if (memory == profile::HostMemory::unknown || memory == profile::HostMemory::none) continue;
    words.emplace(word_of(memory));
  }
  return words;
}

void add_transfer_caveats(const Pair& pair, Row& row) {
  const Words before = host_memory_of(pair.before);
  const Words after = host_memory_of(pair.after);
  if (before.contains("pageable") && after.contains("pageable")) {
    row.unsteady = "a pageable copy depends on the host's speed";
  }
  if (before != after && !before.empty() && !after.empty()) {
    row.notes.push_back(
        fmt::format("Its host memory went from {} to {}.", listed(before), listed(after)));
  }
  row.before.method = row.after.method = std::nullopt;
}

template <typename Describe>
Words of_devices(const Input& input, Describe describe) {
  Words words;
  for (const auto& device : input.devices) words.insert(describe(device));
  words.erase("");
  return words;
}

void warn_of_devices(Comparison& comparison) {
  const auto model = [](const DeviceResult& device) {
    const std::string& name = device.name.empty() ? device.arch : device.name;
    if (name.empty() || !device.hbm_peak_bytes_per_s) return name;
    return fmt::format("{} (peak {})", name, support::format_rate(*device.hbm_peak_bytes_per_s));
  };
  // Tools spell one GPU's name in several ways.
  const auto identity = [](const DeviceResult& device) {
    if (device.arch.empty() || !device.hbm_peak_bytes_per_s) return device.name + device.arch;
    return fmt::format("{} {:.2g}", device.arch, *device.hbm_peak_bytes_per_s);
  };
  const Words before = of_devices(comparison.before, identity);
  const Words after = of_devices(comparison.after, identity);
  if (before.empty() != after.empty()) {
    comparison.notes.push_back(
        {"device-unknown"_id,
         fmt::format("The {0} input does not name its device, which may be another. Name it with "
                     "--{0}-device.",
                     before.empty() ? "before" : "after")});
  } else if (before != after) {
    comparison.warnings.push_back(
        {"devices-differ"_id,
         fmt::format("The devices differ: {} before, {} after. Times and rates compare the "
                     "machines as well as the code; shares of peak allow for that.",
                     listed(of_devices(comparison.before, model)),
                     listed(of_devices(comparison.after, model)))});
  }
  const std::size_t earlier = comparison.before.devices.size();
  const std::size_t later = comparison.after.devices.size();
  if (earlier != later && earlier > 0 && later > 0) {
    comparison.warnings.push_back(
        {"device-counts-differ"_id,
         fmt::format("The number of devices went from {} to {}. Their work is added up, and one "
                     "call may hold another share of it.",
                     earlier, later)});
  } else if (later > 1 && !comparison.per_device) {
    comparison.notes.push_back(
        {"devices-pooled"_id,
         fmt::format("The work of {} devices is added up; --per-device compares each.", later)});
  }
}

void warn_of_vendors(const MeasuredRun& before, const MeasuredRun& after, Comparison& comparison) {
  if (!comparison.total.bytes.verdict) return;
  Words places;
  for (const MeasuredRun* run : {&before, &after})
    places.insert(devices::vendor_of(run->work.kernels.front().vendor).hbm_bytes_are);
  if (places.size() == 1 || places.contains("")) return;
  comparison.warnings.push_back({"vendors-differ"_id, fmt::format("{}.", fmt::join(places, "; "))});
}

void warn_of_methods(const MeasuredRun& before, const MeasuredRun& after, Comparison& comparison) {
  const auto differ = [&](const std::string& text) {
    comparison.warnings.push_back({"methods-differ"_id, text});
  };
  const auto counted_in = [&](Side Row::* side, Side Row::* other) {
    return std::ranges::any_of(comparison.kernels, [&](const Row& row) {
      return (row.*side).method == Method::counted && (row.*other).method > Method::counted;
    });
  };
  if (const bool first = counted_in(&Row::before, &Row::after);
      first || counted_in(&Row::after, &Row::before)) {
    differ(fmt::format(
        "Bytes were counted for each launch {}, and sampled {}. The state of the caches differs "
        "between the two, which can change a kernel's bytes by as much as L2 holds.",
        first ? "before" : "after", first ? "after" : "before"));
  }
  const auto has_timeline = [](const MeasuredRun& run) { return run.input.window_ns.has_value(); };
  if ((before.replayed && has_timeline(after)) || (after.replayed && has_timeline(before))) {
    differ(fmt::format(
        "A profiler ran the launches one by one {}, and they ran freely {}. Clocks and overlap "
        "differ between the two, and so do the times.",
        before.replayed ? "before" : "after", before.replayed ? "after" : "before"));
  }
  if (!before.replayed || !after.replayed || before.input.sources != after.input.sources) return;
  for (const std::string key : {"cache_policy", "clock_control"}) {
    const auto setting = [&](const MeasuredRun& run) {
      const auto& settings = run.runs.front().settings;
      return settings.contains(key) ? "'" + settings.at(key) + "'" : "the profiler's default";
    };
    if (setting(before) == setting(after)) continue;
    differ(fmt::format("The setting {} was {} before and {} after.", key, setting(before),
                       setting(after)));
  }
}

void warn_of_matching(const Readings& readings, Comparison& comparison) {
  const Row& total = comparison.total;
  if (comparison.kernels.empty() && total.before.calls > 0 && total.after.calls > 0) {
    comparison.warnings.push_back(
        {"nothing-matched"_id,
         "No kernel is in both runs, so the totals compare only if the runs did the same work. "
         "Pair renamed kernels with --pair OLD=NEW, or add several up with --group OLD=NEW."});
  }
  constexpr double warm_up_share = 0.1;
  const auto recounted = std::ranges::count_if(comparison.kernels, &Row::recounted);
  const double ratio = comparison.length_ratio;
  if (comparison.unit == Unit::step && std::abs(ratio - 1) > warm_up_share) {
    comparison.warnings.push_back(
        {"lengths-differ"_id,
         fmt::format("The later loop has {:.3g} times the steps. That is taken for a {} run, and "
                     "one step is compared. If the job needs all its steps, as a solver's does, "
                     "give --totals.",
                     ratio, ratio > 1 ? "longer" : "shorter")});
  } else if (comparison.unit == Unit::run && readings.other) {
    comparison.warnings.push_back(
        {"lengths-differ"_id, "The totals are as measured, but " + readings.doubt + "."});
  } else if (comparison.unit == Unit::run && recounted > 0) {
    comparison.warnings.push_back(
        {"calls-differ"_id,
         fmt::format("The call counts of {} of {} kernels changed, and the totals include that "
                     "change. If the runs differ in length, give --per-step.",
                     recounted, comparison.kernels.size())});
  }
}

}  // namespace

void add_row_caveats(const Pair& pair, const RunToRun& noise, Row& row) {
  if (row.kind == Kind::step) return;
  if (!pair.is_group() && pair.is_recounted(noise)) row.unlike = "its number of calls changed";
  if (pair.by == MatchedBy::site)
    row.unlike = "other kernels from the same code may share its work";
  if (row.kind == Kind::kernel) return add_kernel_caveats(pair, row);
  add_transfer_caveats(pair, row);
  if (!row.has_spread) row.unsteady = "it does not repeat";
}

void add_run_caveats(const MeasuredRun& before, const MeasuredRun& after, const Readings& readings,
                     Comparison& comparison) {
  warn_of_matching(readings, comparison);
  warn_of_devices(comparison);
  warn_of_vendors(before, after, comparison);
  warn_of_methods(before, after, comparison);
}

}  // namespace memroof::analysis::diff
