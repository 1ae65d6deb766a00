#include "analysis/summary/step_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace memroof::analysis::summary {

namespace {

// By row: the ranges that lie within another of their name and thread, as recursion makes them.
std::vector<bool> nested_in_namesakes(const std::vector<profile::Range>& ranges) {
  const auto series_of = [&](profile::Id row) {
    return std::tuple(ranges[row].process, ranges[row].thread, ranges[row].name);
  };
  std::vector<profile::Id> rows(ranges.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](profile::Id row) {
    return std::tuple(series_of(row), ranges[row].start_ns, ~ranges[row].end_ns, row);
  });
  std::vector<bool> nested(ranges.size());
  std::optional<profile::Id> outer;
  for (const profile::Id row : rows) {
    nested[row] =
        outer && series_of(*outer) == series_of(row) && ranges[row].end_ns <= ranges[*outer].end_ns;
    if (!nested[row]) outer = row;
  }
  return nested;
}

// Each piece of work is read once for every range around it. Ranges that are never closed would
// make that quadratic.
std::set<profile::Id> names_too_deep(const Context& context, const std::vector<bool>& left_out) {
  const auto& ranges = context.profile.ranges;
  std::vector<std::pair<scope::WorkSpan, profile::Id>> stretches;
  for (std::size_t row = 0; row < ranges.size(); ++row) {
    const scope::WorkSpan stretch =
        left_out[row] ? scope::WorkSpan() : context.issued.inside(ranges[row]);
    if (stretch.size() > 1) stretches.emplace_back(stretch, ranges[row].name);
  }
  std::ranges::sort(stretches, {}, [](const auto& entry) {
    return std::tuple(entry.first.data(), ~entry.first.size(), entry.second);
  });
  std::set<profile::Id> names;
  std::multiset<const scope::WorkRef*> open_ends;
  for (const auto& [stretch, name] : stretches) {
    open_ends.erase(open_ends.begin(), open_ends.upper_bound(stretch.data()));
    if (open_ends.size() < most_open_ranges) {
      open_ends.insert(stretch.data() + stretch.size());
    } else {
      names.insert(name);
    }
  }
  return names;
}

}  // namespace

StepIndex::StepIndex(const Context& context)
    : profile_(&context.profile), selection_(&context.work) {
  add_graph_launches();
  const std::vector<bool> nested = nested_in_namesakes(profile_->ranges);
  const std::set<profile::Id> too_deep = names_too_deep(context, nested);
  names_left_out_ = too_deep.size();
  for (const auto& range : profile_->ranges) ++ranges_of_[{range.name, range.process}];
  for (std::size_t row = 0; const auto& range : profile_->ranges) {
    if (!nested[row++] && !too_deep.contains(range.name))
      add_step(false, range.name, context.issued.inside(range));
  }
}

void StepIndex::add_graph_launches() {
  graph_work_.reserve(profile_->launches.size() + profile_->transfers.size());
  scope::for_all_work(*profile_, [&](scope::WorkRef work) {
    const auto& row = work.in(*profile_);
    if (row.graph != 0 && row.correlation != 0) graph_work_.push_back(work);
  });
  const auto graph_launch_of = [&](scope::WorkRef work) {
    const auto& row = work.in(*profile_);
    return std::tuple(row.process, row.correlation, row.graph);
  };
  if (!std::ranges::is_sorted(graph_work_, {}, graph_launch_of)) {
    std::ranges::sort(graph_work_, {}, graph_launch_of);
  }
  for (auto first = graph_work_.cbegin(); first != graph_work_.cend();) {
    const auto end = std::find_if(first, graph_work_.cend(), [&](scope::WorkRef work) {
      return graph_launch_of(work) != graph_launch_of(*first);
    });
    add_step(true, first->in(*profile_).graph, {first, end});
    first = end;
  }
}

void StepIndex::add_step(bool graph, profile::Id name, scope::WorkSpan stretch) {
  std::map<profile::Id, scope::WorkSet> on_device;
  for (const scope::WorkRef work : stretch) {
    if (!selection_->holds(work)) return;
    work.add_to(on_device[work.in(*profile_).device]);
  }
  for (const auto& [device, work] : on_device) {
    const profile::Id process = stretch.front().in(*profile_).process;
    const auto [position, is_new] =
        positions_.try_emplace({graph, name, device, process}, series_.size());
    if (is_new) {
      series_.push_back({.name = graph ? graph_name(name) : profile_->names.at(name),
                         .kind = graph ? StepKind::graph : StepKind::range,
                         .device = device,
                         .process = process});
      // A long run has a million ranges, whose lists would be held twice while they grow.
      const std::size_t steps = graph || on_device.size() > 1 ? 0 : ranges_of_[{name, process}];
      series_.back().stretches.reserve(steps);
      series_.back().extents.reserve(steps);
    }
    StepSeries& series = series_[position->second];
    series.stretches.push_back(stretch);
    series.extents.push_back(scope::extent_of(*profile_, work));
    if (!series.extents.back()) series.fault = scope::timeline_fault(*profile_, work);
  }
}

}  // namespace memroof::analysis::summary
