#include "analysis/measure/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace memroof::analysis::measure {
namespace {

void add_if_both_known(std::optional<double>& sum, std::optional<double> more) {
  sum = sum && more ? std::optional(*sum + *more) : std::nullopt;
}

// A counted figure has no error, which adds nothing.
void add_errors(std::optional<double>& sum, std::optional<double> more) {
  if (more) sum = sum.value_or(0) + *more;
}

}  // namespace

std::optional<Traffic> LevelMeasure::publish(const std::string& path, Unknowns& reasons) const {
  if (!traffic) {
    reasons[path] = unknown;
    return std::nullopt;
  }
  for (const auto& [key, why] : gaps) reasons[fmt::format("{}.{}", path, key)] = why;
  return traffic;
}

LevelMeasure level_in(const metrics::Readings& readings, Level level) {
  const LevelMetrics& ids = level_metrics[level];
  const metrics::Reading read = readings.get(ids.read);
  const metrics::Reading write = readings.get(ids.write);
  const metrics::Reading total = readings.get(ids.total);
  if (!read.value && !write.value && !total.value) return LevelMeasure::missing(total.unknown);

  const metrics::Reading& one_direction = read.value ? read : write;
  const metrics::Reading& fullest = total.value ? total : one_direction;
  LevelMeasure measure{.counted_in_ns = fullest.time_ns};
  measure.traffic = {.read_bytes = read.value,
                     .write_bytes = write.value,
                     .bytes = total.value,
                     .coverage_pct = fullest.coverage_pct,
                     .upper_bound = fullest.bound == metrics::Exactness::upper,
                     .note = fmt::format("{}", fmt::join(fullest.caveats, " "))};
  if (!read.value) measure.gaps["read_bytes"] = read.unknown;
  if (!write.value) measure.gaps["write_bytes"] = write.unknown;
  if (!total.value) measure.gaps["bytes"] = total.unknown;
  return measure;
}

void add_note(Traffic& traffic, std::string_view sentence) {
  if (traffic.note.find(sentence) != std::string::npos) return;
  traffic.note.append(traffic.note.empty() ? "" : " ").append(sentence);
}

void add_totals(Traffic& sum, const Traffic& more) {
  add_if_both_known(sum.read_bytes, more.read_bytes);
  add_if_both_known(sum.write_bytes, more.write_bytes);
  add_if_both_known(sum.bytes, more.bytes);
  add_errors(sum.read_error_bytes, more.read_error_bytes);
  add_errors(sum.write_error_bytes, more.write_error_bytes);
  add_errors(sum.error_bytes, more.error_bytes);
  sum.method = std::max(sum.method, more.method);
  sum.upper_bound = sum.upper_bound || more.upper_bound;
  if (more.note.size() > sum.note.size()) sum.note = more.note;
}

}  // namespace memroof::analysis::measure
