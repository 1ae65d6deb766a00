#include "import/summary.hpp"

#include "import/timeline/copy_words.hpp"
#include "import/timeline/limits.hpp"

namespace memroof::import {

void SummaryRows::add(text::Table& table, text::Column name, text::Column count,
                      std::optional<std::int64_t> total,
                      std::optional<std::int64_t> SummaryRow::* field) {
  constexpr std::int64_t most_calls = 1'000'000'000'000;
  const std::int64_t more = table.required_integer(count);
  std::string key(table.text(name));
  if (more < 1 || key.empty())
    table.fail("the row lacks a name or a positive count. Mend or delete it.");
  if (more == calls_ && text::names_a_total(key)) return;
  if (more > most_calls - calls_ || total.value_or(0) < 0 ||
      total >= timeline::longest_span_ns - (by_name[key].*field).value_or(0))
    table.fail("the row's count or total is too large or small to be true. Mend or delete it.");
  calls_ += more;
  // Names that were cut short for a terminal are of different kernels, though they read alike.
  if (key.ends_with("\u2026") && by_name[key].count > 0)
    key += " (line " + std::to_string(table.line()) + ")";
  SummaryRow& row = by_name[key];
  auto& sum = row.*field;
  sum = total && (sum || row.count == 0) ? std::optional(sum.value_or(0) + *total) : std::nullopt;
  row.count += more;
}

SummaryBuilder::SummaryBuilder(const char* source, const char* vendor) {
  profile::Profile& profile = builder.profile;
  profile.runs.push_back({.source = source, .has_timeline = false});
  profile.devices.push_back({.vendor = vendor});
  profile.processes.emplace_back();
  profile.notes.push_back({"summary-only"_id,
                           "A summary gives totals over all GPUs, so each launch or copy is taken "
                           "as the mean of its row. The trace that it came from has the timeline.",
                           false});
}

void SummaryBuilder::add_launches(profile::Id kernel, const SummaryRow& row) {
  auto& launches = builder.profile.launches;
  const profile::Id id = profile::append(launches, {work(row), kernel, builder.shape({}),
                                                    static_cast<std::uint32_t>(launches.size())});
  builder.profile.launch_batches.push_back({id, static_cast<std::uint64_t>(row.count)});
}

void SummaryBuilder::add_transfers(const std::string& operation, const SummaryRow& row) {
  profile::Transfer transfer{work(row)};
  timeline::describe_transfer(operation, transfer);
  if (row.bytes) transfer.bytes = *row.bytes;
  builder.profile.copy_batches.push_back({profile::append(builder.profile.transfers, transfer),
                                          static_cast<std::uint64_t>(row.count)});
}

profile::Work SummaryBuilder::work(const SummaryRow& row) {
  if (!row.time_ns || clock_ns_ > timeline::latest_ns) return {};
  const std::int64_t start_ns = clock_ns_;
  return {start_ns, clock_ns_ += *row.time_ns};
}

}  // namespace memroof::import
