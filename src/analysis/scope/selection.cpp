#include "analysis/scope/selection.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <set>

#include "analysis/scope/names.hpp"
#include "analysis/scope/profiler_calls.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/units.hpp"

namespace memroof::analysis::scope {
namespace {

using profile::Id;
using profile::Profile;
using support::UserError;

template <typename Test>
Selection work_where(const Profile& profile, Test passes) {
  Selection work{std::vector<bool>(profile.launches.size()),
                 std::vector<bool>(profile.transfers.size())};
  for_all_work(profile, [&](WorkRef item) {
    (item.transfer ? work.transfers : work.launches)[item.row] = passes(item);
  });
  return work;
}

Selection by_kernel(const Profile& profile, const std::string& expression) {
  const support::Pattern pattern(expression);
  std::vector<bool> matches;
  matches.reserve(profile.kernels.size());
  for (const auto& kernel : profile.kernels) {
    matches.push_back(pattern.found_in(kernel.name) || kernel.name == expression);
  }
  // A mangled name is noise that short patterns match by chance, so it is the second choice.
  if (std::ranges::count(matches, true) == 0) {
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const auto& mangled = profile.kernels[i].mangled_name;
      matches[i] = !mangled.empty() && pattern.found_in(mangled);
    }
  }
  auto work = work_where(profile, [&](WorkRef item) {
    return !item.transfer && matches[profile.launches[item.row].kernel];
  });
  if (!work.empty()) return work;
  if (matches.empty()) throw UserError("--kernel selects nothing: the input has no kernels.");
  throw UserError(fmt::format(
      "--kernel '{}' matches no kernel. It is a regular expression, and letter case matters. The "
      "input has {}.",
      expression, some_kernel_names(profile)));
}

Selection by_dispatch(const Profile& profile, const std::vector<std::uint32_t>& dispatches) {
  if (profile.launches.empty()) {
    throw UserError("--dispatch selects nothing: the input has no kernels.");
  }
  const std::set wanted(dispatches.begin(), dispatches.end());
  auto absent = wanted;
  auto work = work_where(profile, [&](WorkRef item) {
    if (item.transfer) return false;
    absent.erase(profile.launches[item.row].dispatch);
    return wanted.contains(profile.launches[item.row].dispatch);
  });
  if (absent.empty()) return work;
  const auto [low, high] = std::ranges::minmax(profile.launches, {}, &profile::Launch::dispatch);
  throw UserError(fmt::format("--dispatch {} matches no launch. The input's ids run from {} to {}.",
                              *absent.begin(), low.dispatch, high.dispatch));
}

Selection by_range(const Profile& profile, const IssuedWork& issued, const std::string& name) {
  if (profile.ranges.empty()) {
    throw UserError(fmt::format(
        "--range '{}' selects nothing: the input has no NVTX or ROCTx ranges. Select by time with "
        "--from and --to.",
        name));
  }
  const std::vector<WorkSpan> ranges = issued.inside(name);
  if (ranges.empty()) {
    throw UserError(fmt::format("--range '{}' matches no range. The input has {}.", name,
                                some_range_names(profile)));
  }
  auto work = work_where(profile, [](WorkRef) { return false; });
  for (const WorkSpan stretch : ranges) {
    for (const WorkRef item : stretch)
      (item.transfer ? work.transfers : work.launches)[item.row] = true;
  }
  if (work.empty()) {
    throw UserError(fmt::format("--range '{}' selects nothing: {}.", name,
                                profile.api_calls.empty()
                                    ? "the input lacks the API calls that tie work to ranges"
                                    : "no kernel or copy was issued inside it"));
  }

  return work;
}

Selection by_time(const Profile& profile, const Filter& filter) {
  const double from = filter.from_ns.value_or(std::numeric_limits<double>::lowest());
  const double to = filter.to_ns.value_or(std::numeric_limits<double>::max());
  if (from >= to) throw UserError("--from must be earlier than --to.");
  std::optional<double> last_start;
  auto work = work_where(profile, [&](WorkRef item) {
    const auto& row = item.in(profile);
    const auto& run = run_of(profile, row);
    if (!row.timed() || !run.has_timeline) return false;
    const auto start = static_cast<double>(row.start_ns - run.clock_origin_ns);
    last_start = std::max(start, last_start.value_or(start));
    return start >= from && start < to;
  });
  if (!work.empty()) return work;
  // A time within a long kernel asks for that kernel.
  work = work_where(profile, [&](WorkRef item) {
    const auto& row = item.in(profile);
    const auto& run = run_of(profile, row);
    if (!row.timed() || !run.has_timeline) return false;
    const auto start_ns = static_cast<double>(row.start_ns - run.clock_origin_ns);
    const auto end_ns = static_cast<double>(row.end_ns - run.clock_origin_ns);
    return start_ns < to && from < end_ns;
  });
  if (!work.empty()) return work;
  if (!last_start) {
    throw UserError(
        "--from and --to need a timeline, and the input has none. Select launches with --dispatch "
        "or --kernel.");
  }
  throw UserError(fmt::format(
      "no work runs in the time that --from and --to give. Times count from the first work on "
      "the GPU, and the last starts at {}.",
      support::format_time(*last_start)));
}

template <typename Row>
std::vector<Id> rows_by_start(const std::vector<Row>& table, const std::vector<bool>& selected) {
  std::vector<Id> rows;
  rows.reserve(static_cast<std::size_t>(std::ranges::count(selected, true)));
  for (Id row = 0; row < table.size(); ++row) {
    if (selected[row]) rows.push_back(row);
  }
  const auto order = [&](Id row) { return std::pair(table[row].start_ns, row); };
  if (!std::ranges::is_sorted(rows, {}, order)) std::ranges::sort(rows, {}, order);
  return rows;
}

}  // namespace

bool Selection::empty() const {
  return std::ranges::none_of(launches, std::identity{}) &&
         std::ranges::none_of(transfers, std::identity{});
}

WorkSet Selection::in_time_order(const Profile& profile) const {
  return {rows_by_start(profile.launches, launches), rows_by_start(profile.transfers, transfers)};
}

Selection select(const Profile& profile, const IssuedWork& issued, const Filter& filter) {
  Selection work = work_where(profile, [](WorkRef) { return true; });
  std::vector<std::string_view> conditions;
  const auto narrow = [&](std::string_view condition, const Selection& passed) {
    conditions.push_back(condition);
    work =
        work_where(profile, [&](WorkRef item) { return work.holds(item) && passed.holds(item); });
  };
  if (!filter.kernel.empty()) narrow("--kernel", by_kernel(profile, filter.kernel));
  if (!filter.dispatches.empty()) narrow("--dispatch", by_dispatch(profile, filter.dispatches));
  if (!filter.range.empty()) narrow("--range", by_range(profile, issued, filter.range));
  if (filter.has_window()) narrow("--from/--to", by_time(profile, filter));
  if (work.empty() && !conditions.empty()) {
    throw UserError(fmt::format("{} each select some work, but none together. Leave one out.",
                                fmt::join(conditions, " and ")));
  }
  const ProfilerCalls calls(profile);
  if (filter.whole_run || calls.stretches() == 0) return work;
  Selection profiled = work_where(
      profile, [&](WorkRef item) { return work.holds(item) && calls.cover(item.in(profile)); });
  // A filter that names only other work is taken at its word.
  if (profiled.empty()) return work;
  if (profiled.launches != work.launches || profiled.transfers != work.transfers)
    profiled.profiled_stretches = calls.stretches();
  profiled.started_by_program = calls.any_start();
  return profiled;
}

}  // namespace memroof::analysis::scope
