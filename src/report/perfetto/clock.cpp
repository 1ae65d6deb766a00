#include "report/perfetto/clock.hpp"

#include <algorithm>
#include <cmath>

#include "support/error.hpp"

namespace memroof::report::perfetto {

Clock::Clock(const profile::Profile& profile, const TimeWindow& window)
    : profile_(&profile), window_(window) {
  std::int64_t earliest_ns = INT64_MAX;
  const auto include = [&](std::optional<Interval> stretch) {
    if (stretch) earliest_ns = std::min(earliest_ns, stretch->start_ns);
  };
  const auto include_rows = [&](const auto& rows) {
    for (const auto& row : rows) include(in_file(row));
  };
  include_rows(profile.launches);
  include_rows(profile.transfers);
  include_rows(profile.api_calls);
  include_rows(profile.ranges);
  include_rows(profile.operator_calls);
  for (const auto& series : profile.sample_series) {
    for (std::size_t i = 0; i < series.size(); ++i)
      include(in_file(profile.devices[series.device].run, series.start_ns[i], series.end_ns[i]));
  }
  if (earliest_ns == INT64_MAX) {
    throw support::UserError(
        window.from_ns || window.to_ns
            ? "Nothing lies between --from and --to. They count from the first GPU work."
            : "The input has no timestamps, so there is no timeline to export. Use --format csv.");
  }
  lead_ns_ = std::max<std::int64_t>(0, -earliest_ns);
}

std::optional<Interval> Clock::in_file(profile::Id run, std::int64_t start_ns,
                                       std::int64_t end_ns) const {
  constexpr double farthest_ns = 4e18;  // so that two offsets can be added
  if (start_ns == profile::no_time || end_ns < start_ns) return std::nullopt;
  const std::int64_t origin_ns = profile_->runs[run].clock_origin_ns;
  const auto too_far = [&](std::int64_t time_ns) {
    return std::abs(static_cast<double>(time_ns) - static_cast<double>(origin_ns)) > farthest_ns;
  };
  if (too_far(start_ns) || too_far(end_ns)) return std::nullopt;
  const Interval offsets{start_ns - origin_ns, end_ns - origin_ns};
  if (window_.from_ns && static_cast<double>(offsets.end_ns) < *window_.from_ns)
    return std::nullopt;
  if (window_.to_ns && static_cast<double>(offsets.start_ns) >= *window_.to_ns) return std::nullopt;
  return Interval{offsets.start_ns + lead_ns_, offsets.end_ns + lead_ns_};
}

}  // namespace memroof::report::perfetto
