#include "analysis/loops/loops.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "analysis/loops/warm_up.hpp"
#include "support/text.hpp"

namespace memroof::analysis::loops {
namespace {

using profile::Id;
using profile::Profile;

// One process's launches on one device, in the order of issue. Streams race, so the order of their
// starts serves only where the input does not tie launches to calls.
class IssueOrder {
 public:
  IssueOrder(const Profile& profile, std::vector<Id> rows)
      : profile_(profile), rows_(std::move(rows)), by_call_(std::ranges::all_of(rows_, [&](Id row) {
          return profile.launches[row].correlation != 0;
        })) {
    const auto key = [this](Id row) { return key_of(row); };
    if (!std::ranges::is_sorted(rows_, {}, key)) std::ranges::sort(rows_, {}, key);
  }

  [[nodiscard]] const std::vector<Id>& rows() const { return rows_; }
  [[nodiscard]] const profile::Launch& operator[](Position at) const {
    return profile_.launches[rows_[at]];
  }
  [[nodiscard]] Position position_of(Id row) const {
    return static_cast<Position>(
        std::ranges::lower_bound(rows_, key_of(row), {}, [this](Id each) { return key_of(each); }) -
        rows_.begin());
  }

 private:
  [[nodiscard]] std::tuple<std::uint64_t, std::int64_t, std::int64_t> key_of(Id row) const {
    const profile::Launch& launch = profile_.launches[row];
    return {by_call_ ? launch.correlation : 0, launch.start_ns, launch.end_ns};
  }

  const Profile& profile_;
  std::vector<Id> rows_;
  bool by_call_;
};

// The ranges of one process whose names differ only in their numbers, as in "ProfilerStep#3".
struct RangeSeries {
  std::vector<scope::WorkSpan> ranges;
  std::set<Id> names;
  std::size_t work = 0;
};
using SeriesByProcess = std::map<Id, std::vector<RangeSeries>>;

SeriesByProcess range_series(const Profile& profile, const scope::IssuedWork& issued) {
  constexpr std::size_t most_series = 6;
  std::map<std::string, Id> stems;
  std::vector<Id> stem_of;
  std::vector<bool> is_layer;  // Its name says that it is only a part of a step.
  for (std::string name : profile.names) {
    is_layer.push_back(support::lower_case(name).find("layer") != std::string::npos);
    std::erase_if(name, [](unsigned char letter) { return std::isdigit(letter) != 0; });
    stem_of.push_back(stems.try_emplace(name, stems.size()).first->second);
  }
  std::map<std::pair<Id, Id>, RangeSeries> all;
  for (const profile::Range& range : profile.ranges) {
    const scope::WorkSpan work = issued.inside(range);
    if (work.empty() || is_layer[range.name]) continue;
    RangeSeries& series = all[{range.process, stem_of[range.name]}];
    series.ranges.push_back(work);
    series.names.insert(range.name);
    series.work += work.size();
  }
  SeriesByProcess by_process;
  for (auto& [key, series] : all) {
    if (series.ranges.size() >= fewest_steps) by_process[key.first].push_back(std::move(series));
  }
  for (auto& [process, series] : by_process) {
    std::ranges::stable_sort(series, std::greater{}, &RangeSeries::work);
    series.resize(std::min(series.size(), most_series));
  }
  return by_process;
}

// Where the ranges begin, if little lies between them: otherwise they are only a part of a step.
std::vector<Position> starts_of(const Profile& profile, const RangeSeries& series,
                                const IssueOrder& order) {
  constexpr double least_share = 0.95;
  const auto is_own = [&](scope::WorkRef work) {
    return !work.transfer && profile.launches[work.row].device == order[0].device;
  };
  std::vector<Position> starts;
  double held = 0;
  Position end = 0;
  for (const scope::WorkSpan range : scope::without_overlap(series.ranges)) {
    const auto first = std::ranges::find_if(range, is_own);
    if (first == range.end()) continue;
    const auto launches = static_cast<Position>(std::ranges::count_if(range, is_own));
    starts.push_back(order.position_of(first->row));
    held += launches;
    end = std::max(end, starts.back() + launches);
  }
  std::ranges::sort(starts);
  if (starts.empty() || held < least_share * (end - starts.front())) starts.clear();
  return starts;
}

// Kinds are numbered as they first come, so that the order of the profile's tables does not show.
Sequence sequence_of(const Profile& profile, const IssueOrder& order) {
  std::map<std::string_view, std::uint32_t> by_name;
  std::vector<std::uint32_t> kind_of(profile.kernels.size(), profile::no_id);
  Sequence sequence;
  sequence.kinds.reserve(order.rows().size());
  sequence.times_ns.reserve(order.rows().size());
  for (Position at = 0; at < order.rows().size(); ++at) {
    const profile::Launch& launch = order[at];
    std::uint32_t& kind = kind_of[launch.kernel];
    if (kind == profile::no_id)
      kind = by_name.try_emplace(profile.kernels[launch.kernel].name, by_name.size()).first->second;
    sequence.kinds.push_back(kind);
    sequence.times_ns.push_back(launch.replayed ? 0 : static_cast<float>(launch.duration_ns()));
    sequence.joined.push_back(at > 0 && launch.graph != 0 && launch.correlation != 0 &&
                              launch.correlation == order[at - 1].correlation);
  }
  return sequence;
}

// The steps that are selected and ran at full speed. Their launches are positions in `order`.
std::vector<LoopStep> timed_steps(const IssueOrder& order, const std::vector<Part>& parts,
                                  const scope::Selection& selection) {
  std::vector<LoopStep> steps;
  for (const Part part : parts) {
    LoopStep step{part, empty_interval};
    bool usable = true;
    for (Position at = part.first; at < part.end && usable; ++at) {
      usable = selection.launches[order.rows()[at]] && !order[at].replayed;
      step.time.include(order[at].start_ns, order[at].end_ns);
    }
    if (!usable) continue;
    if (!steps.empty() && steps.back().launches.end == part.first) {
      // Steps on different streams may start out of turn, and periods must still add up.
      step.time.start_ns = std::max(step.time.start_ns, steps.back().time.start_ns + 1);
      step.time.end_ns = std::max(step.time.end_ns, step.time.start_ns);
      steps.back().period_ns = step.time.start_ns - steps.back().time.start_ns;
    }
    steps.push_back(step);
  }
  return steps;
}

// Importers lay out so what has only durations, such as a summary or a choice of launches.
bool lies_end_to_end(const IssueOrder& order) {
  std::size_t gaps = 0;
  for (Position at = 1; at < order.rows().size(); ++at)
    gaps += order[at].start_ns > order[at - 1].end_ns ? 1 : 0;
  return 2 * gaps < order.rows().size();
}

std::optional<Loop> loop_of(const Profile& profile, const IssueOrder& order,
                            const Repetition& repetition, const scope::Selection& selection) {
  Loop loop{.device = order[0].device,
            .process = order[0].process,
            .steps = timed_steps(order, repetition.steps, selection),
            .kinds = repetition.kinds};
  // A program that calls cudaProfilerStart has said itself where its warm-up ends.
  if (!selection.started_by_program) {
    drop_autotuning(profile, order.rows(), loop);
    drop_warm_up(loop.steps);
  }
  set_slowed_steps_aside(profile, loop);
  set_pauses_aside(loop.steps);
  if (loop.steps.size() < fewest_steps || loop.count_periods() < 2) return std::nullopt;
  loop.launches.reserve(loop.steps.back().launches.end - loop.steps.front().launches.first);
  for (LoopStep& step : loop.steps) {
    const auto first = static_cast<Position>(loop.launches.size());
    for (Position at = step.launches.first; at < step.launches.end; ++at) {
      loop.launches.push_back(order.rows()[at]);
      loop.kernel_ns += static_cast<double>(order[at].duration_ns());
    }
    step.launches = {first, first + step.launches.size()};
  }
  return loop;
}

}  // namespace

double Loop::count_periods() const {
  return static_cast<double>(std::ranges::count_if(steps, &LoopStep::period_ns));
}

std::vector<Interval> Loop::each_period() const {
  std::vector<Interval> times;
  for (const LoopStep& step : steps) {
    if (step.period_ns > 0)
      times.push_back({step.time.start_ns, step.time.start_ns + step.period_ns});
  }
  return times;
}

std::vector<Interval> Loop::stretches() const {
  std::vector<Interval> times;
  times.reserve(steps.size());
  for (const LoopStep& step : steps) {
    times.push_back(
        {step.time.start_ns, std::max(step.time.end_ns, step.time.start_ns + step.period_ns)});
  }
  return merged(std::move(times));
}

std::vector<Loop> find_loops(const Profile& profile, const scope::IssuedWork& issued,
                             const scope::Selection& selection) {
  std::map<std::pair<Id, Id>, std::vector<Id>> by_place;
  for (Id row = 0; row < profile.launches.size(); ++row) {
    const profile::Launch& launch = profile.launches[row];
    if (scope::has_span(launch)) by_place[{launch.device, launch.process}].push_back(row);
  }
  SeriesByProcess ranges = range_series(profile, issued);
  std::vector<Loop> loops;
  for (auto& [place, rows] : by_place) {
    const IssueOrder order(profile, std::move(rows));
    const bool serialized = !scope::run_of(profile, order[0]).has_timeline;
    if (serialized && lies_end_to_end(order)) continue;
    Sequence sequence = sequence_of(profile, order);
    const std::vector<RangeSeries>& series = ranges[place.second];
    for (const RangeSeries& each : series)
      sequence.declared.push_back(starts_of(profile, each, order));
    for (const Repetition& repetition : find_repetitions(std::move(sequence))) {
      auto loop = loop_of(profile, order, repetition, selection);
      if (!loop) continue;
      loop->serialized = serialized;
      if (repetition.declared && series[*repetition.declared].names.size() == 1)
        loop->range = *series[*repetition.declared].names.begin();
      loops.push_back(std::move(*loop));
    }
  }
  return loops;
}

}  // namespace memroof::analysis::loops
