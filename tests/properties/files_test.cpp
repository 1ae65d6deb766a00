#include "harness/files.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "harness/profiles.hpp"
#include "import/import.hpp"
#include "profile/builder.hpp"
#include "profile/store.hpp"
#include "properties/any_profile.hpp"
#include "properties/figures.hpp"
#include "properties/property.hpp"
#include "report/exchange_csv.hpp"

namespace memroof::properties {
namespace {

using profile::Id;
using profile::Profile;

constexpr auto refuse = support::Overwrite::refuse;

void require_same_rows(const std::string& found, const std::string& expected) {
  const auto rows_of = [](const std::string& dump) {
    std::multiset<std::string> rows;
    std::istringstream text(dump);
    for (std::string row; std::getline(text, row);) rows.insert(row);
    return rows;
  };
  const auto ours = rows_of(found);
  const auto theirs = rows_of(expected);
  const auto [our, their] = std::ranges::mismatch(ours, theirs);
  require(ours == theirs, "found " + (our == ours.end() ? "nothing" : *our) + "\nin place of " +
                              (their == theirs.end() ? "nothing" : *their));
}

TEST(Export, ToAProfileAndBackChangesNothing) {
  for_all_cases([] {
    const Profile original = reordered(any_profile());
    const harness::TempFolder folder;
    profile::save(original, folder / "run.memroof", refuse);
    const std::string read =
        harness::dump(import::read(folder / "run.memroof", {.keep_arguments = true}));
    require_same_rows(read, harness::dump(original));
    require(read == harness::dump(original), "the rows have changed places");
  });
}

bool is_absent(double value) { return std::isnan(value); }

// The CSV layout has no ids for kernels, shapes and names, and no order of rows.
Profile in_fixed_order(Profile profile) {
  profile::Builder fresh;
  std::vector<Id> order(profile.launches.size());
  for (Id row = 0; row < order.size(); ++row) order[row] = row;
  std::ranges::sort(order, {}, [&](Id row) {
    return std::pair(profile.launches[row].process, profile.launches[row].dispatch);
  });
  for (const Id row : order) {
    profile::Launch launch = profile.launches[row];
    const profile::Kernel& kernel = profile.kernels[launch.kernel];
    launch.kernel = fresh.kernel(kernel.name, kernel.mangled_name);
    launch.shape = fresh.shape(profile.shapes[launch.shape]);
    fresh.profile.launches.push_back(launch);
  }
  for (auto& table : profile.counter_tables) {
    // A counter without a single value leaves no trace, like one of another pass. The values
    // are only compared, so they may lie counter by counter.
    profile::CounterTable kept{.launches = table.launches, .duration_ns = table.duration_ns};
    for (Id& launch : kept.launches) launch = std::ranges::find(order, launch) - order.begin();
    for (const auto& counter : std::set(table.counters.begin(), table.counters.end())) {
      const auto column = std::ranges::find(table.counters, counter) - table.counters.begin();
      const std::size_t before = kept.values.size();
      for (std::size_t row = 0; row < table.launches.size(); ++row)
        kept.values.push_back(table.at(row, column));
      if (std::all_of(&kept.values[before], &kept.values.back() + 1, is_absent)) {
        kept.values.resize(before);
      } else {
        kept.counters.push_back(counter);
      }
    }
    table = kept;
  }
  for (const auto& name : std::set(profile.names.begin(), profile.names.end())) fresh.name(name);
  profile::for_each_id_of<profile::Name>(
      profile, [&](auto& name) { name = fresh.name(profile.names[name]); });
  profile.launches = fresh.profile.launches;
  profile.kernels = fresh.profile.kernels;
  profile.shapes = fresh.profile.shapes;
  profile.names = fresh.profile.names;
  return profile;
}

TEST(Export, ToCsvKeepsEveryColumn) {
  for_all_cases([] {
    Profile original = any_profile({.fit_for_csv = true});
    if (one_time_in(3)) {
      for (auto& process : original.processes) process.pid = any_of({{}, std::optional(7L)});
    }
    const harness::TempFolder folder;
    report::write_exchange_csv(original, folder.path(), refuse);
    const Profile read = import::read(folder.path(), {.keep_arguments = true});
    require_same_rows(harness::dump(in_fixed_order(read)), harness::dump(in_fixed_order(original)));
  });
}

// Each part is a file in a folder of its own, and they are named in any order.
Profile read_in_any_order(const std::vector<Profile>& parts) {
  const harness::TempFolder folder;
  std::vector<std::filesystem::path> paths(parts.size());
  for (std::size_t part = 0; const Id place : any_order(parts.size())) {
    paths[place] = folder / std::to_string(place);
    std::filesystem::create_directory(paths[place]);
    profile::save(parts[part++], paths[place] / "run.memroof", refuse);
  }
  Profile joined = import::read(paths);
  describe_case("joined:\n" + harness::dump(joined));
  return joined;
}

// What the launcher of one rank records: its own work, and every device's samples.
Profile recording_of_rank(Profile job, Id process) {
  job.processes = {job.processes[process]};
  const auto keep_own = [&](auto&... tables) {
    (std::erase_if(tables, [&](const auto& row) { return row.process != process; }), ...);
    (std::ranges::for_each(tables, [](auto& row) { row.process = 0; }), ...);
  };
  keep_own(job.launches, job.transfers, job.api_calls, job.ranges, job.operator_calls,
           job.queue_times);
  return job;
}

TEST(InputOrder, OfRanksChangesNoKernelsFigures) {
  for_all_cases([] {
    Profile job = any_profile();
    job.counter_tables.clear();
    std::vector<Profile> ranks;
    ranks.reserve(job.processes.size());
    for (Id process = 0; process < job.processes.size(); ++process)
      ranks.push_back(recording_of_rank(job, process));
    require_same(kernel_figures(read_in_any_order(ranks)), kernel_figures(job));
  });
}

// Such processes share a device only if their recordings overlap, or are linked by others that do.
TEST(InputOrder, OfSeparatelyRecordedProcessesChangesNoKernelsFigures) {
  for_all_cases([] {
    Profile job = any_profile({.devices = 1});
    job.counter_tables.clear();
    std::vector<Profile> parts;
    for (Id process = 0; process < job.processes.size(); ++process) {
      Profile part = recording_of_rank(job, process);
      part.processes[0].rank.reset();
      const auto from_ns = job.runs[0].clock_origin_ns + any_between(0, 500'000);
      const auto to_ns = from_ns + any_between(0, 500'000);
      std::erase_if(part.launches, [&](const profile::Launch& launch) {
        return launch.start_ns < from_ns || launch.end_ns > to_ns;
      });
      part.transfers.clear();
      for (auto& series : part.sample_series) {
        series =
            series.part(std::ranges::upper_bound(series.end_ns, from_ns) - series.end_ns.begin(),
                        std::ranges::lower_bound(series.start_ns, to_ns) - series.start_ns.begin());
      }
      parts.push_back(std::move(part));
    }
    // One GPU may be listed several times, so its UUID no longer tells devices apart.
    const auto figures = [&] {
      Profile joined = read_in_any_order(parts);
      for (auto& device : joined.devices) device.uuid.clear();
      std::ranges::sort(joined.launches, {}, &profile::Launch::start_ns);
      for (const auto& launch : joined.launches)
        joined.devices[launch.device].uuid += std::to_string(launch.start_ns);
      return kernel_figures(joined);
    };
    require_same(figures(), figures());
  });
}

// A rerun under a profiler that reads one pass of counters, a minute later and with other pids.
Profile recording_of_pass(const Profile& whole, std::size_t pass) {
  Profile rerun{whole.runs, whole.devices, whole.processes, whole.kernels, whole.shapes};
  rerun.runs[0].pass = pass + 1;
  rerun.runs[0].has_timeline = false;
  for (auto& process : rerun.processes) *process.pid += 10 * (1 + static_cast<int>(pass));
  rerun.launches = whole.launches;
  for (auto& launch : rerun.launches) {
    if (!launch.timed()) continue;
    launch.start_ns += 60'000'000'000;
    launch.end_ns += 60'000'000'000;
  }
  rerun.counter_tables = {whole.counter_tables[pass]};
  return rerun;
}

TEST(InputOrder, OfPassesChangesNoKernelsFigures) {
  for_all_cases([] {
    const Profile whole = any_profile();
    if (std::ranges::none_of(whole.launches, &profile::Launch::timed)) return;
    std::vector<Profile> parts{whole};
    parts[0].counter_tables.clear();
    for (std::size_t pass = 0; pass < whole.counter_tables.size(); ++pass)
      parts.push_back(recording_of_pass(whole, pass));
    require_same(kernel_figures(read_in_any_order(parts)), kernel_figures(whole));
  });
}

}  // namespace
}  // namespace memroof::properties
