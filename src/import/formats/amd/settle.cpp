#include "import/formats/amd/settle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace memroof::import::amd {
namespace {

using CounterSet = std::set<std::string, std::less<>>;

CounterSet counters_of_profile(const profile::Profile& profile) {
  CounterSet counters;
  for (const auto& table : profile.counter_tables) {
    counters.insert(table.counters.begin(), table.counters.end());
  }
  return counters;
}

void keep_counter_columns(profile::CounterTable& table, const std::vector<std::size_t>& kept) {
  std::size_t written = 0;
  for (std::size_t row = 0; row < table.launches.size(); ++row) {
    for (const std::size_t column : kept) table.values[written++] = table.at(row, column);
  }
  table.values.resize(written);
  std::vector<std::string> names;
  names.reserve(kept.size());
  for (const std::size_t column : kept) names.push_back(table.counters[column]);
  table.counters = std::move(names);
}

bool ever_counts(const profile::Profile& profile, std::string_view counter) {
  for (const auto& table : profile.counter_tables) {
    const auto found = std::ranges::find(table.counters, counter);
    if (found == table.counters.end()) continue;
    for (std::size_t row = 0; row < table.launches.size(); ++row) {
      if (table.at(row, found - table.counters.begin()) > 0) return true;
    }
  }
  return false;
}

void settle_counters(profile::Profile& profile) {
  const CounterSet counters = counters_of_profile(profile);
  for (profile::CounterTable& table : profile.counter_tables) {
    std::vector<std::size_t> kept;
    for (std::size_t column = 0; column < table.counters.size(); ++column) {
      std::string& name = table.counters[column];
      if (name.ends_with("[]")) {
        name.resize(name.size() - 2);
        if (counters.contains(name)) continue;
      }
      kept.push_back(column);
    }
    if (kept.size() < table.counters.size()) keep_counter_columns(table, kept);
  }
  std::erase_if(profile.counter_tables, [](const auto& table) { return table.counters.empty(); });
}

// Empty if several chips have these counters. The old chips share so many names that only values
// and absent counters tell them apart, and the join needs the answer. A new chip needs no line
// here: its files name it, and where this finds nothing, `recognised_by` in its metric file is
// tried.
std::string architecture_from_counters(const profile::Profile& profile) {
  const CounterSet counters = counters_of_profile(profile);
  const auto has = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
      const auto next = counters.lower_bound(prefix);
      return next != counters.end() && next->starts_with(prefix);
    });
  };
  if (has({"GCEA_", "GL1C_GL2_REQ_"})) return "gfx1151";
  if (has({"TCC_EA0_RDREQ_64B", "TCC_EA0_RDREQ_128B", "TCC_EA0_RDREQ_DRAM_32B", "TCC_READ_SECTORS",
           "SQ_INSTS_VALU_MFMA_MOPS_F6F4", "SQ_INSTS_VALU_FLOPS_", "SQ_INSTS_LDS_LOAD_BANDWIDTH",
           "SPI_CS0_WAVE"})) {
    return "gfx950";
  }
  const bool has_typed_operations = has({"SQ_INSTS_VALU_FMA_", "SQ_INSTS_VALU_MFMA_MOPS_"});
  // gfx950 defines TCC_BUBBLE too, but it stays at 0 there.
  if (has({"TCC_EA0_"}) && ever_counts(profile, "TCC_BUBBLE")) return "gfx942";
  // A run that counts instructions and times L1, yet has no typed operations, is from gfx908.
  if (has({"SQ_INSTS_VALU"}) && has({"TCP_TCP_LATENCY"}) && !has_typed_operations) return "gfx908";
  // A few TCC_EA_ counters may also be gfx908's, which turns them into bytes in the same way.
  return has({"TCC_EA_"}) ? "gfx90a" : "";
}

}  // namespace

void settle(profile::Profile& profile) {
  settle_counters(profile);
  const auto is_unknown = [](const profile::Device& device) { return device.arch.empty(); };
  if (std::ranges::none_of(profile.devices, is_unknown)) return;
  const std::string arch = architecture_from_counters(profile);
  if (arch.empty()) return;
  for (profile::Device& device : profile.devices) {
    if (is_unknown(device)) device.arch = arch;
  }
  profile.notes.push_back(
      {"architecture-inferred"_id,
       fmt::format("The files do not name the GPU's architecture. Its counters are those of {}, "
                   "so that chip's formulas are used. Name the GPU with --device to be sure.",
                   arch)});
}

}  // namespace memroof::import::amd
