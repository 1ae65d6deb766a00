#include "import/timeline/validate_times.hpp"

#include <fmt/format.h>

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

// Returns how many rows lost their times.
template <typename Row>
std::uint64_t drop_impossible_times(std::vector<Row>& rows) {
  using profile::no_time;
  constexpr profile::Times rule = profile::table_of<Row>.times;
  const auto is_faulty = [](Row& row) {
    bool faulty = false;
    profile::with_times(row, [&](std::int64_t& start_ns, std::int64_t& end_ns) {
      if (rule == profile::Times::each_optional) {
        if (!is_possible_time(start_ns)) start_ns = no_time;
        if (!is_possible_time(end_ns)) end_ns = no_time;
        return;
      }
      const bool untimed =
          rule == profile::Times::optional && start_ns == no_time && end_ns == no_time;
      faulty = !untimed && !is_possible_span(start_ns, end_ns);
      if (faulty) start_ns = end_ns = no_time;
    });
    return faulty;
  };
  if (rule == profile::Times::required) return std::erase_if(rows, is_faulty);
  return std::count_if(rows.begin(), rows.end(), is_faulty);
}

void add_to_losses(profile::Profile& profile, profile::Loss loss, std::uint64_t count) {
  if (count == 0) return;
  loss.count = count;
  profile::add_loss(profile, loss);
}

}  // namespace

void validate_times(Part& part) {
  profile::Profile& all = part.profile;
  std::uint64_t of_work = 0;
  std::uint64_t of_calls = 0;
  // CUPTI gives both times as 0 where it could not collect them.
  const auto drop_zeros = [&](profile::Work& work) {
    if (work.start_ns != 0 || work.end_ns != 0 ||
        !all.runs[all.processes[work.process].run].has_timeline)
      return;
    work.start_ns = work.end_ns = profile::no_time;
    ++of_work;
  };
  std::ranges::for_each(all.launches, drop_zeros);
  std::ranges::for_each(all.transfers, drop_zeros);
  profile::for_each_table(all, [&]<typename Row>(std::vector<Row>& rows) {
    if constexpr (profile::table_of<Row>.times != profile::Times::none) {
      (profile::table_of<Row>.core ? of_work : of_calls) += drop_impossible_times(rows);
    }
  });
  add_to_losses(all, untimed_work(), of_work);
  add_to_losses(all, untimed_call(), of_calls);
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
