// start_ns,end_ns,dram__bytes_read.sum,dram__bytes_write.sum
// 1798219746711511011,1798219746711560995,1024,0

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "import/builder_helpers.hpp"
#include "import/formats/exchange/recording.hpp"
#include "import/text/header.hpp"

namespace memroof::import::exchange {
namespace {

using profile::SampleSeries;

// Judged on the first row, so that a column of remarks or a row number does no harm.
bool holds_a_counter(const text::Table& table, text::Column column) {
  const std::string& name = table.columns()[column];
  for (const auto* other : {"start_ns", "end_ns", "device", ""}) {
    if (text::same_column_name(name, other)) return false;
  }
  const auto field = table.text(column);
  return is_nvidia_counter(name) || text::parse_number_with_either_mark(field);
}

class SampleReader {
 public:
  SampleReader(const std::filesystem::path& path, Recording& recording)
      : recording_(&recording), table_(path, {.required = {"start_ns", "end_ns"}}) {}

  void read() {
    while (table_.next_row()) {
      if (columns_.empty()) find_counters();
      read_row();
      text::note_if_unterminated(table_, recording_->builder.profile);
    }
    auto& profile = recording_->builder.profile;
    times_.check_precision(profile);
    if (by_device_.empty()) {
      profile.notes.push_back(
          {"samples-empty"_id, fmt::format("{} has no samples, so the traffic is unknown.",
                                           table_.path().filename().string())});
    }
    for (auto& [device, series] : by_device_) {
      if (profile.devices[device].vendor.empty() &&
          std::ranges::any_of(counters_, is_nvidia_counter)) {
        profile.devices[device].vendor = "nvidia";
      }
      profile.sample_series.push_back(in_time_order(without_missing_counts(std::move(series))));
    }
  }

 private:
  void find_counters() {
    for (text::Column column = 0; column < table_.columns().size(); ++column) {
      if (!holds_a_counter(table_, column)) continue;
      columns_.push_back(table_.column(table_.columns()[column]));  // refuses a name given twice
      counters_.push_back(counter_name(table_.columns()[column]));
    }
    if (columns_.empty())
      table_.fail("the table has no column of counts. Add one for each counter.");
  }

  void read_row() {
    const auto [start_ns, end_ns] = times_.read_required();
    row_.clear();
    for (const auto column : columns_) {
      const auto count = table_.number(column);
      if (count && *count < 0) {
        table_.fail(fmt::format("the count {} of {} is negative. Mend or delete the row.", *count,
                                table_.columns()[column]));
      }
      row_.push_back(count.value_or(NAN));
    }
    const profile::Id device = recording_->device(table_.integer(device_));
    auto& series = by_device_[device];
    if (series.size() == 0) series = {.device = device, .counters = counters_};
    series.append(start_ns, end_ns, row_);
  }

  // A counter with no count at all was not collected. Any other missing count makes a gap.
  SampleSeries without_missing_counts(SampleSeries series) {
    const auto is_missing = [](double count) { return std::isnan(count); };
    if (std::ranges::none_of(series.values, is_missing)) return series;
    SampleSeries kept{.device = series.device};
    std::vector<std::size_t> collected;
    for (std::size_t counter = 0; counter < counters_.size(); ++counter) {
      const auto lacks_it = [&](std::size_t sample) {
        return is_missing(series.at(sample, counter));
      };
      if (std::ranges::all_of(std::views::iota(std::size_t{0}, series.size()), lacks_it)) continue;
      collected.push_back(counter);
      kept.counters.push_back(counters_[counter]);
    }
    for (std::size_t sample = 0; sample < series.size(); ++sample) {
      row_.clear();
      for (const std::size_t counter : collected) row_.push_back(series.at(sample, counter));
      if (row_.empty() || std::ranges::any_of(row_, is_missing)) {
        recording_->builder.lose({"rows-skipped"_id, "Samples with a missing count were left out.",
                                  1, series.end_ns[sample] - series.start_ns[sample]});
        continue;
      }
      kept.append(series.start_ns[sample], series.end_ns[sample], row_);
    }
    return kept;
  }

  // Rows may have been sorted by a counter, or pasted twice.
  SampleSeries in_time_order(SampleSeries series) {
    const auto& starts = series.start_ns;
    if (starts.empty() || std::equal(starts.begin() + 1, starts.end(), series.end_ns.begin(),
                                     std::greater_equal<>())) {
      return series;
    }
    std::vector<std::size_t> order(series.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](std::size_t i) { return std::pair(starts[i], series.end_ns[i]); });
    SampleSeries sorted{.device = series.device, .counters = series.counters};
    for (const std::size_t i : order) {
      // Where a clock was corrected, a sample starts a little before the last one ends.
      const std::int64_t slack_ns = (series.end_ns[i] - starts[i]) / 4;
      if (sorted.size() > 0 && starts[i] + slack_ns < sorted.end_ns.back()) {
        const bool repeated =
            starts[i] == sorted.start_ns.back() && series.end_ns[i] == sorted.end_ns.back() &&
            std::ranges::equal(series.counts(i), sorted.counts(sorted.size() - 1));
        if (repeated) continue;
        throw support::UserError(
            table_.path(),
            fmt::format("the samples that start at {} and {} ns overlap. If they are "
                        "of two GPUs, add a column 'device'.",
                        sorted.start_ns.back(), starts[i]));
      }
      sorted.append(series, i);
    }
    return sorted;
  }

  Recording* recording_;
  text::Table table_;
  TimeColumns times_{table_};
  std::optional<text::Column> device_ = table_.find("device");
  std::vector<text::Column> columns_;
  std::vector<std::string> counters_;
  std::vector<double> row_;
  std::map<profile::Id, SampleSeries> by_device_;
};

}  // namespace

void read_samples(const std::filesystem::path& path, Recording& recording) {
  SampleReader(path, recording).read();
}

}  // namespace memroof::import::exchange
