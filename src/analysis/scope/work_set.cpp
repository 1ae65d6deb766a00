#include "analysis/scope/work_set.hpp"

#include <algorithm>

namespace memroof::analysis::scope {
namespace {

template <typename Visit>
void for_each_in(const profile::Profile& profile, WorkView work, Visit visit) {
  for (const auto row : work.launches) visit(profile.launches[row]);
  for (const auto row : work.transfers) visit(profile.transfers[row]);
}

// Walks the rows of one table that have a span, by start time. Traces mostly come in that order.
template <typename Row>
class InTimeOrder {
 public:
  InTimeOrder(const std::vector<Row>& table, std::span<const profile::Id> rows)
      : table_(&table), rest_(rows) {
    const auto start_of = [&](profile::Id row) { return table[row].start_ns; };
    if (std::ranges::is_sorted(rows, {}, start_of)) return;
    sorted_.assign(rows.begin(), rows.end());
    std::ranges::sort(sorted_, {}, start_of);
    rest_ = sorted_;
  }

  // Null at the end.
  const profile::Work* next() {
    while (!rest_.empty()) {
      const Row& row = (*table_)[rest_.front()];
      rest_ = rest_.subspan(1);
      if (has_span(row)) return &row;
    }
    return nullptr;
  }

 private:
  const std::vector<Row>* table_;
  std::span<const profile::Id> rest_;
  std::vector<profile::Id> sorted_;
};

void extend(std::optional<Extent>& extent, const profile::Work& work) {
  if (!extent) extent = {.first_ns = work.start_ns, .last_ns = work.start_ns};
  const std::int64_t gap = work.start_ns - extent->last_ns;
  if (gap > 0 && gap <= longest_launch_gap_ns) extent->launch_gaps_ns += static_cast<double>(gap);
  if (work.end_ns <= extent->last_ns) return;
  extent->busy_ns += static_cast<double>(work.end_ns - std::max(work.start_ns, extent->last_ns));
  extent->last_ns = work.end_ns;
}

}  // namespace

template <typename Row>
Split::Split(const profile::Profile& profile, WorkView work,
             profile::IdOf<Row> profile::Work::* column)
    : whole_(work) {
  std::map<profile::Id, std::size_t> sizes;
  for_each_in(profile, work, [&](const profile::Work& item) { ++sizes[item.*column]; });
  if (sizes.size() == 1) {
    only_part_ = sizes.begin()->first;
    return;
  }
  for (const auto& [part, size] : sizes) parts_[part].launches.reserve(size);
  for (const auto row : work.launches)
    parts_[profile.launches[row].*column].launches.push_back(row);
  for (const auto row : work.transfers)
    parts_[profile.transfers[row].*column].transfers.push_back(row);
}

template Split::Split(const profile::Profile&, WorkView,
                      profile::IdOf<profile::Device> profile::Work::*);
template Split::Split(const profile::Profile&, WorkView,
                      profile::IdOf<profile::Process> profile::Work::*);

WorkView Split::operator[](profile::Id part) const {
  if (only_part_ == part) return whole_;
  const auto found = parts_.find(part);
  return found == parts_.end() ? WorkView{} : WorkView(found->second);
}

std::vector<WorkSet> work_by_device(const profile::Profile& profile) {
  std::vector<std::size_t> launches(profile.devices.size());
  for (const profile::Launch& launch : profile.launches) ++launches.at(launch.device);
  std::vector<WorkSet> by_device(launches.size());
  for (std::size_t device = 0; device < launches.size(); ++device)
    by_device[device].launches.reserve(launches[device]);
  for_all_work(profile, [&](WorkRef work) {
    const profile::Id device = work.in(profile).device;
    work.add_to(by_device.at(device));
    const profile::Id peer =
        work.transfer ? profile::Id(profile.transfers[work.row].peer_device) : device;
    if (peer != device && peer != profile::no_id) work.add_to(by_device.at(peer));
  });
  return by_device;
}

std::vector<profile::Id> free_running(const profile::Profile& profile,
                                      std::span<const profile::Id> launches) {
  std::vector<profile::Id> rows;
  rows.reserve(launches.size());
  for (const profile::Id row : launches) {
    const profile::Launch& launch = profile.launches[row];
    if (ran_freely(launch) && run_of(profile, launch).has_timeline) rows.push_back(row);
  }
  const auto order = [&](profile::Id row) {
    return std::pair(profile.launches[row].start_ns, profile.launches[row].end_ns);
  };
  if (!std::ranges::is_sorted(rows, {}, order)) std::ranges::sort(rows, {}, order);
  return rows;
}

const profile::Run& run_of(const profile::Profile& profile, const profile::Work& work) {
  return profile.runs.at(profile.processes.at(work.process).run);
}

std::string_view timeline_fault(const profile::Profile& profile, WorkView work) {
  if (work.empty()) return no_work;
  bool any_timed = false;
  bool all_on_a_timeline = true;
  for_each_in(profile, work, [&](const profile::Work& item) {
    any_timed = any_timed || has_span(item);
    all_on_a_timeline = all_on_a_timeline && run_of(profile, item).has_timeline;
  });
  if (!all_on_a_timeline) return "the input has no timeline: its launches were profiled one by one";
  if (std::ranges::any_of(work.launches,
                          [&](auto row) { return profile.launches[row].replayed; })) {
    return stretched_by_replay;
  }
  return any_timed ? "" : "the input has no usable timestamps";
}

std::optional<Extent> extent_of(const profile::Profile& profile, WorkView work) {
  if (!timeline_fault(profile, work).empty()) return std::nullopt;
  InTimeOrder launches(profile.launches, work.launches);
  InTimeOrder transfers(profile.transfers, work.transfers);
  std::optional<Extent> extent;
  const profile::Work* transfer = transfers.next();
  while (const profile::Work* launch = launches.next()) {
    for (; transfer && transfer->start_ns < launch->start_ns; transfer = transfers.next()) {
      extend(extent, *transfer);
    }
    extend(extent, *launch);
  }
  for (; transfer; transfer = transfers.next()) extend(extent, *transfer);
  return extent;
}

}  // namespace memroof::analysis::scope
