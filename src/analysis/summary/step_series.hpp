#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {

inline std::string graph_name(std::uint32_t graph) { return "graph " + std::to_string(graph); }

// The launches of one graph, or the ranges of one name, on one device for one process.
struct StepSeries {
  std::string name;
  StepKind kind = StepKind::range;
  profile::Id device = 0;
  profile::Id process = 0;
  // One entry for each step: its time on the device, or nothing where the timeline is at fault.
  std::vector<std::optional<scope::Extent>> extents;
  std::string_view fault;
  std::set<std::size_t> slowed;  // steps of a loop whose time is memroof's doing
  // Where each step's work lies in one of StepIndex's lists.
  std::vector<scope::WorkSpan> stretches;
};

StepResult summarise_series(const Context& context, const StepSeries& series);

inline constexpr std::size_t most_open_ranges = 256;

// Finds the steps whose work is all selected. A filter cuts no step short: it keeps it or drops it.
class StepIndex {
 public:
  explicit StepIndex(const Context& context);
  StepIndex(const StepIndex&) = delete;
  StepIndex& operator=(const StepIndex&) = delete;

  [[nodiscard]] const std::vector<StepSeries>& series() const { return series_; }
  // Of ranges, as they lie within more than most_open_ranges others.
  [[nodiscard]] std::size_t names_left_out() const { return names_left_out_; }

 private:
  using Key = std::tuple<bool, profile::Id, profile::Id, profile::Id>;

  void add_graph_launches();
  void add_step(bool graph, profile::Id name, scope::WorkSpan stretch);

  const profile::Profile* profile_;
  const scope::Selection* selection_;
  std::vector<scope::WorkRef> graph_work_;
  std::map<Key, std::size_t> positions_;
  std::map<std::pair<profile::Id, profile::Id>, std::size_t> ranges_of_;  // a name and a process
  std::vector<StepSeries> series_;
  std::size_t names_left_out_ = 0;
};

}  // namespace memroof::analysis::summary
