#include "import/formats/spool/opencl_clock.hpp"

#include <algorithm>
#include <cstdint>

#include "import/timeline/limits.hpp"

namespace memroof::import::spools {
namespace {

// The clocks' rates are taken to differ by at most 100 parts in a million.
constexpr std::int64_t ns_per_ns_of_drift = 10'000;
// Drivers stamp a command early in its call, while a blocking call returns much later.
constexpr std::int64_t longest_time_to_stamp_ns = 3000;

// Of the host's clock less the device's.
struct OffsetBounds {
  std::int64_t least_ns;
  std::int64_t most_ns;
};

struct OffsetKnot {
  std::int64_t device_ns;
  OffsetBounds bounds;

  // Bounds that contradict each other show that a clock was set in between.
  void narrow_by(const OffsetKnot& neighbour) {
    const std::int64_t drift_ns = std::abs(device_ns - neighbour.device_ns) / ns_per_ns_of_drift;
    const OffsetBounds both{std::max(bounds.least_ns, neighbour.bounds.least_ns - drift_ns),
                            std::min(bounds.most_ns, neighbour.bounds.most_ns + drift_ns)};
    if (both.least_ns <= both.most_ns) bounds = both;
  }

  [[nodiscard]] std::int64_t offset_ns() const {
    return bounds.least_ns +
           std::min((bounds.most_ns - bounds.least_ns) / 2, longest_time_to_stamp_ns);
  }
};

std::int64_t offset_at(const std::vector<OffsetKnot>& knots, std::int64_t device_ns) {
  const auto after = std::ranges::upper_bound(knots, device_ns, {}, &OffsetKnot::device_ns);
  if (after == knots.begin()) return after->offset_ns();
  const OffsetKnot& before = *std::prev(after);
  if (after == knots.end()) return before.offset_ns();
  const double part = static_cast<double>(device_ns - before.device_ns) /
                      static_cast<double>(after->device_ns - before.device_ns);
  const auto change_ns = static_cast<double>(after->offset_ns() - before.offset_ns());
  return before.offset_ns() + static_cast<std::int64_t>(part * change_ns);
}

bool is_clock_reading(std::int64_t time_ns) {
  return time_ns >= 0 && time_ns < timeline::latest_ns;
}

}  // namespace

void move_to_host_clock(std::vector<spool::OpenclCommand>& commands) {
  std::ranges::stable_sort(commands, {}, &spool::OpenclCommand::queued_ns);
  std::vector<OffsetKnot> knots;
  knots.reserve(commands.size());
  for (const auto& command : commands) {
    const std::int64_t queued_ns = command.queued_ns;
    if (!is_clock_reading(queued_ns) ||
        !timeline::is_usable_span(command.call.start_ns, command.call.end_ns))
      continue;
    knots.push_back(
        {queued_ns, {command.call.start_ns - queued_ns, command.call.end_ns - queued_ns}});
  }
  for (std::size_t i = 1; i < knots.size(); ++i) knots[i].narrow_by(knots[i - 1]);
  for (std::size_t i = knots.size(); i > 1; --i) knots[i - 2].narrow_by(knots[i - 1]);

  // What a driver never wrote stays impossible, and is later counted as a loss.
  const auto on_host_clock = [&](std::int64_t time_ns) {
    const bool known = is_clock_reading(time_ns) && !knots.empty();
    return known ? time_ns + offset_at(knots, time_ns) : timeline::latest_ns;
  };
  for (auto& command : commands) {
    const bool timed = timeline::is_usable_span(command.start_ns, command.end_ns);
    const std::int64_t duration_ns = timed ? command.end_ns - command.start_ns : 0;
    command.queued_ns = on_host_clock(command.queued_ns);
    command.submitted_ns = on_host_clock(command.submitted_ns);
    command.start_ns = timed ? on_host_clock(command.start_ns) : timeline::latest_ns;
    command.end_ns = command.start_ns + duration_ns;
  }
}

}  // namespace memroof::import::spools
