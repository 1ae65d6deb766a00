#pragma once

#include <map>
#include <vector>

#include "profile/profile.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::analysis::scope {

// The stretches from each cudaProfilerStart to the next cudaProfilerStop. Where a process only
// stops, its one stretch begins with the run.
class ProfilerCalls {
 public:
  // Keeps a reference to the profile.
  explicit ProfilerCalls(const profile::Profile& profile);

  // The most that one process has.
  [[nodiscard]] std::size_t stretches() const { return stretches_; }
  [[nodiscard]] bool any_start() const { return any_start_; }

  // Work belongs where it was issued, though it may run later. A process that makes no such calls
  // follows the others of its run by time, since servers make them on one rank. True in a run that
  // has none.
  [[nodiscard]] bool cover(const profile::Work& work) const;

 private:
  struct Stretches {
    std::vector<Interval> times;
    std::vector<Interval> correlations;  // empty unless every call has one
  };

  void add_process(profile::Id process, std::vector<const profile::ApiCall*> calls);

  const profile::Profile* profile_;
  std::map<profile::Id, Stretches> by_process_;
  std::map<profile::Id, std::vector<Interval>> by_run_;
  std::size_t stretches_ = 0;
  bool any_start_ = false;
};

}  // namespace memroof::analysis::scope
