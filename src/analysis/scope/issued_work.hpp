#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "analysis/scope/work_set.hpp"
#include "profile/correlation_index.hpp"
#include "profile/profile.hpp"

namespace memroof::analysis::scope {

// Neighbours in a list of work.
using WorkSpan = std::span<const WorkRef>;

// Stretches of one list, cut so that each piece of work is in only one.
std::vector<WorkSpan> without_overlap(std::vector<WorkSpan> stretches);

// Ties device work to the API calls that issued it, and through those to ranges.
class IssuedWork {
 public:
  // Keeps a reference to the profile.
  explicit IssuedWork(const profile::Profile& profile);

  // Null if the call was not recorded. Of nested calls with one correlation, the outermost.
  [[nodiscard]] const profile::ApiCall* call_of(const profile::Work& work) const {
    return calls_.of(work);
  }

  // The work whose call began inside the range, in the order of issue.
  [[nodiscard]] WorkSpan inside(const profile::Range& range) const;
  // The work of all ranges of that name, each piece once. Empty if there is no such range.
  [[nodiscard]] std::vector<WorkSpan> inside(std::string_view range_name) const;

 private:
  void order_work_by_issue();

  const profile::Profile* profile_;
  profile::CorrelationIndex<profile::ApiCall> calls_;
  // These three are empty if there are no ranges.
  std::vector<profile::Id> calls_by_time_;  // by process first
  std::vector<WorkRef> work_;               // in the order of those calls
  std::vector<profile::Id> first_work_;     // for each of those calls, and for their end
};

}  // namespace memroof::analysis::scope
