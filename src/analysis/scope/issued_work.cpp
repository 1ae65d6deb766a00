#include "analysis/scope/issued_work.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace memroof::analysis::scope {
namespace {

auto issue_time(const profile::ApiCall& call) { return std::pair(call.process, call.start_ns); }

std::vector<profile::Id> in_order_of_issue(const std::vector<profile::ApiCall>& calls) {
  std::vector<profile::Id> rows(calls.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (!std::ranges::is_sorted(calls, {}, issue_time))
    std::ranges::stable_sort(rows, {}, [&](profile::Id row) { return issue_time(calls[row]); });
  return rows;
}

}  // namespace

IssuedWork::IssuedWork(const profile::Profile& profile)
    : profile_(&profile), calls_(profile.api_calls) {
  if (!profile.ranges.empty()) order_work_by_issue();
}

// A counting sort.
void IssuedWork::order_work_by_issue() {
  std::vector<profile::Id> call_of_work;
  call_of_work.reserve(profile_->launches.size() + profile_->transfers.size());
  for_all_work(*profile_, [&](WorkRef work) {
    const auto* call = call_of(work.in(*profile_));
    call_of_work.push_back(call != nullptr ? call - profile_->api_calls.data() : profile::no_id);
  });
  const auto for_issued_work = [&](auto visit) {
    for_all_work(*profile_, [&, call = call_of_work.begin()](WorkRef work) mutable {
      if (const profile::Id row = *call++; row != profile::no_id) visit(work, row);
    });
  };
  std::vector<profile::Id> next_of_call(profile_->api_calls.size());
  for_issued_work([&](WorkRef, std::size_t call) { ++next_of_call[call]; });

  calls_by_time_ = in_order_of_issue(profile_->api_calls);
  first_work_.reserve(calls_by_time_.size() + 1);
  first_work_.push_back(0);
  for (const auto call : calls_by_time_) {
    const profile::Id count = std::exchange(next_of_call[call], first_work_.back());
    first_work_.push_back(first_work_.back() + count);
  }
  work_.resize(first_work_.back());
  for_issued_work([&](WorkRef work, std::size_t call) { work_[next_of_call[call]++] = work; });
}

WorkSpan IssuedWork::inside(const profile::Range& range) const {
  const auto first_from = [&](std::int64_t time_ns) {
    const auto call = std::ranges::lower_bound(
        calls_by_time_, std::pair(range.process, time_ns), {},
        [&](profile::Id row) { return issue_time(profile_->api_calls[row]); });
    return work_.begin() + first_work_[static_cast<std::size_t>(call - calls_by_time_.begin())];
  };
  return {first_from(range.start_ns), first_from(std::max(range.start_ns, range.end_ns))};
}

std::vector<WorkSpan> IssuedWork::inside(std::string_view range_name) const {
  std::vector<WorkSpan> stretches;
  for (const profile::Range& range : profile_->ranges) {
    if (profile_->names[range.name] == range_name) stretches.push_back(inside(range));
  }
  return without_overlap(std::move(stretches));
}

std::vector<WorkSpan> without_overlap(std::vector<WorkSpan> stretches) {
  std::ranges::sort(stretches, {}, [](WorkSpan stretch) { return stretch.data(); });
  const WorkRef* reached = stretches.empty() ? nullptr : stretches.front().data();
  for (WorkSpan& stretch : stretches) {
    const WorkRef* first = std::max(reached, stretch.data());
    reached = std::max(reached, stretch.data() + stretch.size());
    stretch = {first, reached};
  }
  return stretches;
}

}  // namespace memroof::analysis::scope
