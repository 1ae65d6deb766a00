#include "analysis/measure/measurement.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace memroof::analysis::measure {

Known<Traffic> level_in(const metrics::Readings& readings, Level level) {
  const LevelMetrics& ids = level_metrics[level];
  const metrics::Reading read = readings.get(ids.read);
  const metrics::Reading write = readings.get(ids.write);
  const metrics::Reading total = readings.get(ids.total);
  if (!read.value && !write.value && !total.value) return Unknown(total.unknown);

  const metrics::Reading& one_direction = read.value ? read : write;
  const metrics::Reading& fullest = total.value ? total : one_direction;
  return Traffic{.read_bytes = {read.value, read.unknown},
                 .write_bytes = {write.value, write.unknown},
                 .bytes = {total.value, total.unknown},
                 .coverage_pct = fullest.coverage_pct,
                 .upper_bound = fullest.bound == metrics::Exactness::upper,
                 .note = fmt::format("{}", fmt::join(fullest.caveats, " ")),
                 .counted_in_ns = fullest.time_ns};
}

void add_note(Traffic& traffic, std::string_view sentence) {
  if (traffic.note.find(sentence) != std::string::npos) return;
  traffic.note.append(traffic.note.empty() ? "" : " ").append(sentence);
}

void add_totals(Traffic& sum, const Traffic& more) {
  sum.read_bytes = sum.read_bytes + more.read_bytes;
  sum.write_bytes = sum.write_bytes + more.write_bytes;
  sum.bytes = sum.bytes + more.bytes;
  // A counted figure has no error, which adds nothing.
  add_if_known(sum.read_error_bytes, more.read_error_bytes);
  add_if_known(sum.write_error_bytes, more.write_error_bytes);
  add_if_known(sum.error_bytes, more.error_bytes);
  sum.method = std::max(sum.method, more.method);
  sum.upper_bound = sum.upper_bound || more.upper_bound;
  if (more.note.size() > sum.note.size()) sum.note = more.note;
}

}  // namespace memroof::analysis::measure
