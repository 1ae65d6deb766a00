#include "import/formats/exchange/recording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "import/builder_helpers.hpp"
#include "support/spreadsheet.hpp"

namespace memroof::import::exchange {

profile::Id Recording::run(std::int64_t label) {
  const auto [place, is_new] = runs_.try_emplace(label);
  if (is_new) place->second = profile::append(builder.profile.runs, {.source = "csv"});
  return place->second;
}

profile::Id Recording::device(Label label) {
  const auto [place, is_new] = devices_.try_emplace(label.value_or(0));
  if (is_new) {
    place->second =
        profile::append(builder.profile.devices, {.run = run(0), .ordinal = place->first});
  }
  return place->second;
}

profile::Id Recording::process(Label label, std::optional<std::int64_t> pid) {
  const auto [place, is_new] = processes_.try_emplace({label, label ? std::nullopt : pid});
  if (!is_new) return place->second;
  auto& processes = builder.profile.processes;
  const auto described =
      label ? processes.end() : std::ranges::find(processes, pid, &profile::Process::pid);
  if (described != processes.end())
    return place->second = static_cast<profile::Id>(described - processes.begin());
  return place->second = profile::append(processes, {.run = run(0), .pid = pid});
}

profile::Profile Recording::finish() {
  auto& profile = builder.profile;
  if (has_clock_origins) return std::move(profile);
  for (const auto& series : profile.sample_series) {
    if (series.size() > 0) profile.runs.front().clock_origin_ns = series.start_ns.front();
  }
  return builder.finish();
}

TimeColumns::TimeColumns(text::Table& table)
    : table_(&table), start_(table.column("start_ns")), end_(table.column("end_ns")) {}

std::pair<std::int64_t, std::int64_t> TimeColumns::read() {
  table_->refuse_lost_digits(start_);
  table_->refuse_lost_digits(end_);
  const auto start_ns = table_->integer(start_);
  const auto end_ns = table_->integer(end_);
  if (!start_ns || !end_ns) return {profile::no_time, profile::no_time};
  if (*start_ns < 0 || *end_ns < *start_ns) {
    table_->fail(fmt::format(
        "the row runs from {} to {} ns, which cannot be. {}", *start_ns, *end_ns,
        table_->row_is_unterminated() ? "The file is cut off: copy it again, or delete that row."
                                      : "Mend or delete it."));
  }
  // A spreadsheet keeps 15 of a timestamp's 19 digits.
  const bool rounded =
      *start_ns >= 1'000'000'000'000'000'000 && *start_ns % 10'000 == 0 && *end_ns % 10'000 == 0;
  rounding_.see(*start_ns, *end_ns);
  any_exact_ |= !rounded;
  any_vanished_ |= rounded && *start_ns == *end_ns;
  return {*start_ns, *end_ns};
}

std::pair<std::int64_t, std::int64_t> TimeColumns::read_required() {
  const auto times = read();
  if (times.first == profile::no_time)
    table_->fail("the row lacks start_ns or end_ns. Mend or delete it.");
  return times;
}

std::pair<std::int64_t, std::int64_t> TimeColumns::read_each() {
  read();
  return {table_->integer(start_).value_or(profile::no_time),
          table_->integer(end_).value_or(profile::no_time)};
}

void TimeColumns::check_precision(profile::Profile& profile) const {
  if (const auto note = rounding_.note(table_->path().filename().string()))
    profile.notes.push_back(*note);
  if (any_exact_ || !any_vanished_) return;
  throw support::UserError(table_->path(),
                           fmt::format("every time is rounded to 10 us, as by a spreadsheet. {}",
                                       text::rounding_remedy));
}

std::string counter_name(std::string_view title) {
  const auto name = support::cell_text(title);
  return is_nvidia_counter(name) ? nvidia_counter_name(name) : std::string(name);
}

std::optional<std::uint64_t> read_count(text::Table& table, std::optional<text::Column> column,
                                        std::uint64_t limit) {
  const auto value = table.integer(column);
  if (value && (*value < 0 || static_cast<std::uint64_t>(*value) > limit)) {
    table.fail(fmt::format("{} in column {} is not between 0 and {}. Mend or delete the row.",
                           *value, table.columns()[*column], limit));
  }
  return value;
}

}  // namespace memroof::import::exchange
