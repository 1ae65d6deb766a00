#include "analysis/summary/step_series.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace memroof::analysis::summary {

StepIndex::StepIndex(const Subject& subject)
    : profile_(&subject.profile), selection_(&subject.work) {
  add_graph_launches();
  for (const auto& range : profile_->ranges) {
    add_step(false, range.name, subject.issued.inside(range));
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

void StepIndex::add_step(bool graph, profile::Id name, scope::Stretch stretch) {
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
      series_.push_back({.name = graph ? fmt::format("graph {}", name) : profile_->names.at(name),
                         .kind = graph ? StepKind::graph : StepKind::range,
                         .device = device,
                         .process = process});
    }
    StepSeries& series = series_[position->second];
    series.stretches.push_back(stretch);
    series.extents.push_back(scope::extent_of(*profile_, work));
    if (!series.extents.back()) series.fault = scope::timeline_fault(*profile_, work);
  }
}

}  // namespace memroof::analysis::summary
