#include "metrics/evaluation/counter_rows.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "metrics/definition/counter_names.hpp"
#include "metrics/evaluation/scaled_sum.hpp"

namespace memroof::metrics {
namespace {

double best_coverage(const PassTotals& pass) {
  return std::ranges::max(pass.counters, {}, &CounterTotal::coverage_pct).coverage_pct;
}

void weigh(std::vector<LaunchGroup>& groups) {
  const bool by_time =
      std::ranges::all_of(groups, [](const auto& group) { return group.time_ns > 0; });
  double sum = 0;
  for (LaunchGroup& group : groups) {
    group.weight = by_time ? group.time_ns : group.calls;
    sum += group.weight;
  }
  for (LaunchGroup& group : groups) group.weight /= sum;
}

}  // namespace

// The rows of one set of launches.
class CounterRows::Gathering {
 public:
  Gathering(const CounterRows& index, std::span<const profile::Id> launches) : index_(index) {
    std::map<std::uint32_t, Tally> tallies;
    for (const profile::Id launch : launches) {
      Tally& tally = tallies[index.group_of_[launch]];
      const profile::Launch& row = index.profile_.launches[launch];
      ++tally.calls;
      if (row.timed() && !row.replayed)
        tally.free_running.add(static_cast<double>(row.duration_ns()));
      if (index.rows_of(launch).empty()) continue;
      tally.counted.push_back(launch);
      if (row.replayed) tally.replayed.add(index.duration_of(index.rows_of(launch).front()));
    }
    for (const auto& [group, tally] : tallies) add_group(index.groups_[group], tally);
    weigh(groups_);
    // One kernel's counters say nothing of another's, nor one size's of another size.
    for (std::size_t at = 0; at < entries_.size(); ++at) {
      if (at > 0 && entries_[at].group == entries_[at - 1].group) continue;
      ++scope_.groups;
      scope_.weight += groups_[entries_[at].group].weight;
      scope_.time_ns += groups_[entries_[at].group].time_ns;
    }
    std::ranges::stable_sort(entries_, {},
                             [](const Entry& e) { return std::pair(e.pass, e.group); });
  }

  [[nodiscard]] double time_ns() const { return scope_.time_ns; }
  [[nodiscard]] double left_out_pct() const {
    return scope_.groups == groups_.size() ? 0 : 100 * (1 - scope_.weight);
  }

  [[nodiscard]] std::vector<PassTotals> passes() const {
    std::vector<PassTotals> all;
    for (auto first = entries_.begin(); first != entries_.end();) {
      const auto last = std::ranges::upper_bound(entries_, first->pass, {}, &Entry::pass);
      all.push_back(total_of({first, last}));
      first = last;
    }
    std::erase_if(all, [](const PassTotals& pass) { return best_coverage(pass) == 0; });
    fill_in_from_other_passes(all);
    std::ranges::stable_sort(all, std::greater(), best_coverage);
    return all;
  }

 private:
  struct Entry {
    std::size_t pass;
    std::size_t group;
    Row row;
  };

  class MeanTime {
   public:
    void add(double ns) {
      if (!(ns > 0)) return;
      sum_ += ns;
      ++count_;
    }
    // NaN if no time is known.
    [[nodiscard]] double over(double calls) const {
      return calls == count_ ? sum_ : sum_ / count_ * calls;
    }

   private:
    double sum_ = 0;
    double count_ = 0;
  };

  struct Tally {
    double calls = 0;
    MeanTime free_running;
    MeanTime replayed;
    std::vector<profile::Id> counted;
  };

  // Launches that were not counted, such as those after the warm-up, borrow from their like.
  void add_group(const Group& whole, const Tally& tally) {
    LaunchGroup group{.calls = tally.calls, .time_ns = tally.free_running.over(tally.calls)};
    if (std::isnan(group.time_ns)) group.time_ns = tally.replayed.over(tally.calls);
    if (tally.counted.empty())
      group.borrowed_coverage = static_cast<double>(whole.counted.size()) / whole.calls;
    for (const profile::Id launch : tally.counted.empty() ? whole.counted : tally.counted) {
      for (const Row& row : index_.rows_of(launch))
        entries_.push_back({index_.tables_[row.table].pass, groups_.size(), row});
    }
    groups_.push_back(group);
  }

  void add_row(const Row& row, std::vector<ScaledSum>& sums, ScaledSum& time) const {
    const profile::CounterTable& table = index_.profile_.counter_tables[row.table];
    const double duration_ns = index_.duration_of(row);
    if (duration_ns > 0) time.add(duration_ns, 1);
    const std::vector<Column>& columns = index_.tables_[row.table].columns;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const double weight = columns[i].averaged && duration_ns > 0 ? duration_ns : 1;
      sums[i].add(table.at(row.row, columns[i].position), weight);
    }
  }

  [[nodiscard]] PassTotals total_of(std::span<const Entry> entries) const {
    const std::vector<Column>& columns = index_.tables_[entries.front().row.table].columns;
    std::vector<ScaledSum> sums(columns.size());
    ScaledSum time;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      add_row(entries[i].row, sums, time);
      if (i + 1 < entries.size() && entries[i + 1].group == entries[i].group) continue;
      for (ScaledSum& sum : sums) sum.close(groups_[entries[i].group]);
      time.close(groups_[entries[i].group]);
    }
    PassTotals pass{std::vector<CounterTotal>(index_.counter_count_),
                    time.total(false, scope_).value};
    for (std::size_t i = 0; i < columns.size(); ++i) {
      CounterTotal& total = pass.counters[columns[i].counter];
      if (std::isnan(total.value)) total = sums[i].total(columns[i].averaged, scope_);
    }
    if (std::isnan(pass.time_ns)) pass.time_ns = scope_.time_ns;
    return pass;
  }

  // What another pass counted of a launch is better than a figure scaled from other launches.
  void fill_in_from_other_passes(std::vector<PassTotals>& passes) const {
    const auto has_gaps = [](const PassTotals& pass) { return best_coverage(pass) < 100; };
    if (passes.size() < 2 || std::ranges::none_of(passes, has_gaps)) return;
    std::vector<Entry> entries = entries_;
    std::ranges::stable_sort(entries, {}, &Entry::group);
    std::vector<ScaledSum> sums(index_.counter_count_);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const Row& row = entries[i].row;
      std::optional<std::size_t> last;  // of two spellings of a counter, only the first counts
      for (const Column& column : index_.tables_[row.table].columns) {
        if (column.averaged || std::exchange(last, column.counter) == column.counter) continue;
        sums[column.counter].add(
            index_.profile_.counter_tables[row.table].at(row.row, column.position), 1);
      }
      if (i + 1 < entries.size() && entries[i + 1].group == entries[i].group) continue;
      for (ScaledSum& sum : sums) sum.close(groups_[entries[i].group]);
    }
    for (std::size_t counter = 0; counter < sums.size(); ++counter) {
      const CounterTotal pooled = sums[counter].total(false, scope_);
      for (PassTotals& pass : passes) {
        CounterTotal& own = pass.counters[counter];
        if (!std::isnan(own.value) && own.coverage_pct < pooled.coverage_pct) own = pooled;
      }
    }
  }

  const CounterRows& index_;
  std::vector<LaunchGroup> groups_;
  std::vector<Entry> entries_;
  ScalingScope scope_;
};

CounterRows::CounterRows(const Chip& chip, const profile::Profile& profile)
    : profile_(profile), counter_count_(chip.counters.size()) {
  std::map<std::vector<std::size_t>, std::size_t> pass_with;
  std::vector<std::pair<profile::Id, Row>> rows;
  for (const profile::CounterTable& source : profile.counter_tables) {
    const auto number = static_cast<std::uint32_t>(tables_.size());
    Table& table = tables_.emplace_back();
    for (std::size_t position = 0; position < source.counters.size(); ++position) {
      const auto counter = chip.counter_names->find(source.counters[position]);
      if (!counter) continue;
      table.columns.push_back({position, *counter, chip.counter_names->averaged(*counter)});
    }
    if (table.columns.empty()) continue;
    // Of two spellings of one counter, the formulas' own comes first.
    std::ranges::stable_sort(table.columns, {}, [&](const Column& column) {
      return std::pair(column.counter,
                       source.counters[column.position] != chip.counters[column.counter]);
    });
    std::vector<std::size_t> counters(table.columns.size());
    std::ranges::transform(table.columns, counters.begin(), &Column::counter);
    table.pass = pass_with.try_emplace(counters, pass_with.size()).first->second;
    for (std::uint32_t row = 0; row < source.launches.size(); ++row) {
      rows.emplace_back(source.launches[row], Row{number, row});
    }
  }
  if (rows.empty()) return;
  std::ranges::stable_sort(rows, {}, &std::pair<profile::Id, Row>::first);
  first_row_.assign(profile.launches.size() + 1, 0);
  rows_.reserve(rows.size());
  for (const auto& [launch, row] : rows) {
    rows_.push_back(row);
    ++first_row_[launch + 1];
  }
  std::partial_sum(first_row_.begin(), first_row_.end(), first_row_.begin());
  find_groups();
}

std::span<const CounterRows::Row> CounterRows::rows_of(profile::Id launch) const {
  return std::span(rows_).subspan(first_row_[launch], first_row_[launch + 1] - first_row_[launch]);
}

double CounterRows::duration_of(const Row& row) const {
  const std::vector<double>& durations = profile_.counter_tables[row.table].duration_ns;
  return row.row < durations.size() && durations[row.row] > 0 ? durations[row.row] : 0;
}

void CounterRows::find_groups() {
  std::vector<double> counted_ns(profile_.launches.size(), no_value);
  for (profile::Id launch = 0; launch < counted_ns.size(); ++launch) {
    if (!rows_of(launch).empty()) counted_ns[launch] = duration_of(rows_of(launch).front());
  }
  group_of_ = group_launches(profile_, counted_ns);
  groups_.resize(std::ranges::max(group_of_) + 1);
  for (profile::Id launch = 0; launch < counted_ns.size(); ++launch) {
    ++groups_[group_of_[launch]].calls;
    if (rows_of(launch).empty()) continue;
    groups_[group_of_[launch]].counted.push_back(launch);
    counted_kernels_.insert(profile_.launches[launch].kernel);
  }
}

Totals CounterRows::total(std::span<const profile::Id> launches) const {
  if (rows_.empty()) return {};
  const Gathering gathering(*this, launches);
  return {gathering.passes(), static_cast<double>(launches.size()), gathering.time_ns(),
          gathering.left_out_pct()};
}

}  // namespace memroof::metrics
