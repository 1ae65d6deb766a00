// Whether the profile is that of a whole, good run.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {
namespace {

// The warnings which mean that GPU work is missing.
const std::map<std::string_view, std::string_view> clauses_of_warnings{
    {"recording-stopped"_id, "its recording was cut short"},
    {"recording-unfinished"_id, "its recording was cut short"},
    {"spool-cut-short"_id, "its recording was cut short"},
    {"trace-cut-short"_id, "a process's trace was cut short"},
    {"records-missing"_id, "its trace was cut short"},
    {"tracer-displaced"_id, "another profiler took the trace over"},
    {"tracer-unavailable"_id, "a process was not traced"},
    {"records-dropped"_id, "records of its work were lost"},
    {"records-unreadable"_id, "records of its work were lost"},
    {"spool-bytes-unreadable"_id, "records of its work were lost"},
};

std::optional<std::int64_t> number_in(const profile::Run& run, const char* key) {
  const auto found = run.settings.find(key);
  if (found == run.settings.end()) return std::nullopt;
  std::int64_t number = 0;
  const std::string& text = found->second;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ec == std::errc{} ? std::optional(number) : std::nullopt;
}

// Within one recording, a rank that is absent may have had no work for a GPU.
std::optional<std::string> missing_ranks(const profile::Profile& profile) {
  std::set<std::int64_t> present;
  std::int64_t expected = 0;
  for (const auto& process : profile.processes) {
    if (process.rank) present.insert(*process.rank);
  }
  std::set<std::uint32_t> passes;
  for (const auto& run : profile.runs) {
    if (const auto rank = number_in(run, "rank")) present.insert(*rank);
    expected = std::max(expected, number_in(run, "ranks").value_or(0));
    passes.insert(run.pass);
  }
  if (present.empty()) return std::nullopt;
  if (profile.runs.size() > passes.size() && *present.rbegin() >= expected) {
    expected = std::min(*present.rbegin(), std::numeric_limits<std::int64_t>::max() - 1) + 1;
  }
  if (std::ssize(present) >= expected) return std::nullopt;
  return fmt::format("it has {} of {} ranks", present.size(), expected);
}

}  // namespace

std::vector<std::string> shortfalls_of(const profile::Profile& profile,
                                       const std::vector<Diagnostic>& warnings) {
  std::vector<std::string> shortfalls;
  const auto add = [&](std::string_view clause) {
    if (std::ranges::count(shortfalls, clause) == 0) shortfalls.emplace_back(clause);
  };
  for (const auto& run : profile.runs) {
    if (run.exit_status.value_or(0) == 0) continue;
    add(fmt::format("the program exited with status {}", *run.exit_status));
  }
  for (const Diagnostic& warning : warnings) {
    const auto found = clauses_of_warnings.find(warning.id);
    if (found != clauses_of_warnings.end()) add(found->second);
  }
  if (const auto ranks = missing_ranks(profile)) add(*ranks);
  return shortfalls;
}

}  // namespace memroof::analysis::summary
