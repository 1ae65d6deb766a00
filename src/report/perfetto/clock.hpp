#pragma once

#include <cstdint>
#include <optional>

#include "profile/profile.hpp"
#include "report/perfetto_trace.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::report::perfetto {

// Turns a run's times into the file's. These are offsets, as a reader may hold them in doubles, and
// none is negative, as Perfetto drops such events.
class Clock {
 public:
  // Keeps a reference to the profile. Throws UserError if nothing in the window has a time.
  Clock(const profile::Profile& profile, const TimeWindow& window);

  // Where each run's clock origin lies in the file.
  [[nodiscard]] std::int64_t origin_ns() const { return lead_ns_; }

  // Empty if it has no times, or lies outside the window.
  [[nodiscard]] std::optional<Interval> in_file(profile::Id run, std::int64_t start_ns,
                                                std::int64_t end_ns) const;
  template <typename Row>
  [[nodiscard]] std::optional<Interval> in_file(const Row& row) const {
    return in_file(profile_->processes[row.process].run, row.start_ns, row.end_ns);
  }

 private:
  const profile::Profile* profile_;
  TimeWindow window_;
  std::int64_t lead_ns_ = 0;
};

}  // namespace memroof::report::perfetto
