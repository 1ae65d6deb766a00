#include "import/timeline/possible_times.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "import/timeline/limits.hpp"
#include "profile/builder.hpp"

namespace memroof::import::timeline {
namespace {

bool is_possible_time(std::int64_t time_ns) {
  return time_ns > -longest_span_ns && time_ns < latest_ns;
}

bool is_possible_span(std::int64_t start_ns, std::int64_t end_ns) {
  return is_possible_time(start_ns) && is_possible_time(end_ns) && start_ns <= end_ns &&
         end_ns - start_ns < year_ns;
}

template <typename Row>
std::uint64_t untime_impossible(std::vector<Row>& rows) {
  std::uint64_t count = 0;
  for (Row& row : rows) {
    if (row.start_ns == profile::no_time && row.end_ns == profile::no_time) continue;
    if (row.timed() && is_possible_span(row.start_ns, row.end_ns)) continue;
    row.start_ns = row.end_ns = profile::no_time;
    ++count;
  }
  return count;
}

template <typename Row>
std::uint64_t erase_impossible(std::vector<Row>& rows) {
  return std::erase_if(rows,
                       [](const Row& row) { return !is_possible_span(row.start_ns, row.end_ns); });
}

void add_to_losses(profile::Profile& profile, profile::Loss loss, std::uint64_t count) {
  if (count == 0) return;
  loss.count = count;
  profile::add_loss(profile, loss);
}

}  // namespace

void keep_possible_times(Part& part) {
  profile::Profile& all = part.profile;
  add_to_losses(all, untimed_work(),
                untime_impossible(all.launches) + untime_impossible(all.transfers));
  add_to_losses(all, untimed_call(),
                erase_impossible(all.api_calls) + erase_impossible(all.ranges) +
                    erase_impossible(all.operator_calls));
  for (auto& times : all.queue_times) {
    if (!is_possible_time(times.queued_ns)) times.queued_ns = profile::no_time;
    if (!is_possible_time(times.submitted_ns)) times.submitted_ns = profile::no_time;
  }
  for (const auto& series : all.sample_series) {
    for (std::size_t i = 0; i < series.size(); ++i) {
      if (is_possible_span(series.start_ns[i], series.end_ns[i])) continue;
      throw support::UserError(part.origin,
                               fmt::format("a sample runs from {} to {} ns, which cannot be. Mend "
                                           "or delete it, or record again.",
                                           series.start_ns[i], series.end_ns[i]));
    }
  }
  for (profile::Run& run : all.runs) {
    if (is_possible_time(run.clock_origin_ns)) continue;
    const auto timed = std::ranges::find_if(all.launches, &profile::Launch::timed);
    run.clock_origin_ns = timed == all.launches.end() ? 0 : timed->start_ns;
  }
}

}  // namespace memroof::import::timeline
