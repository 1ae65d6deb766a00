#include "import/join/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "support/units.hpp"

namespace memroof::import {
namespace {

using profile::Id;

// Caches and clocks make two runs of one program differ by less.
constexpr double most_factor = 1.5;

// Counters of amounts, which a rerun repeats, unlike those of cycles. Those of one family have one
// unit, so that a large change in a small one counts for little.
std::optional<std::string_view> family_of(std::string_view counter) {
  if (counter.find("per_") != counter.npos || counter.find("pct") != counter.npos) return {};
  for (const std::string_view word : {"_bytes", "_sectors", "_SIZE", "REQ", "inst_", "_INSTS"}) {
    if (counter.find(word) != counter.npos) return word;
  }
  return std::nullopt;
}

// By launch; NaN where it was not counted.
std::vector<double> counts_of(const profile::Profile& profile, const std::string& counter) {
  std::vector<double> counts(profile.launches.size(), NAN);
  for (const auto& table : profile.counter_tables) {
    const auto column = std::ranges::find(table.counters, counter) - table.counters.begin();
    if (column == std::ssize(table.counters)) continue;
    for (std::size_t row = 0; row < table.launches.size(); ++row) {
      if (!std::isnan(table.at(row, column))) counts[table.launches[row]] = table.at(row, column);
    }
  }
  return counts;
}

std::vector<double> times_of(const profile::Profile& profile) {
  std::vector<double> times_ns;
  times_ns.reserve(profile.launches.size());
  for (const auto& launch : profile.launches) {
    const bool known = launch.timed() && !launch.replayed;
    times_ns.push_back(known ? static_cast<double>(launch.duration_ns()) : NAN);
  }
  for (const auto& table : profile.counter_tables) {
    for (std::size_t row = 0; row < table.launches.size(); ++row) {
      if (double& time_ns = times_ns[table.launches[row]]; std::isnan(time_ns)) {
        time_ns = table.duration_ns[row];
      }
    }
  }
  return times_ns;
}

struct Sums {
  double base = 0;
  double other = 0;
  double launches = 0;
};

Sums paired_sums(const std::vector<double>& base, const std::vector<double>& other,
                 const Pairing& pairing) {
  Sums sums;
  for (std::size_t row = 0; row < other.size(); ++row) {
    const Id partner = pairing.launches[row];
    if (partner == profile::no_id || std::isnan(base[partner] + other[row])) continue;
    sums = {sums.base + base[partner], sums.other + other[row], sums.launches + 1};
  }
  return sums;
}

std::set<std::string> counters_of(const profile::Profile& profile) {
  std::set<std::string> counters;
  for (const auto& table : profile.counter_tables) {
    counters.insert(table.counters.begin(), table.counters.end());
  }
  return counters;
}

}  // namespace

std::optional<std::string> counts_disagree(const profile::Profile& base,
                                           const profile::Profile& other, const Pairing& pairing) {
  struct Family {
    double least = 0;
    double most = 0;
    double widest_gap = 0;
    std::string clause;
  };
  std::map<std::string_view, Family> families;
  const std::set<std::string> ours = counters_of(base);
  for (const std::string& counter : counters_of(other)) {
    const auto word = family_of(counter);
    if (!word || !ours.contains(counter)) continue;
    const Sums sums = paired_sums(counts_of(base, counter), counts_of(other, counter), pairing);
    const auto [least, most] = std::minmax({sums.base, sums.other});
    Family& family = families[*word];
    family.least += least;
    family.most += most;
    if (most - least <= family.widest_gap) continue;
    family.widest_gap = most - least;
    family.clause =
        fmt::format("{} is {:.3g} in one and {:.3g} in the other", counter, sums.base, sums.other);
  }
  for (const auto& [word, family] : families) {
    if (family.most > most_factor * family.least) return family.clause;
  }
  return std::nullopt;
}

std::optional<std::string> times_disagree(const profile::Profile& base,
                                          const profile::Profile& other, const Pairing& pairing) {
  constexpr double counting_cost_ns = 10'000;  // for a launch, at most
  const Sums sums = paired_sums(times_of(base), times_of(other), pairing);
  const auto [least, most] = std::minmax({sums.base, sums.other});
  if (most <= most_factor * least + counting_cost_ns * sums.launches) return std::nullopt;
  return fmt::format("the same launches take {} in one and {} in the other",
                     support::format_time(sums.base), support::format_time(sums.other));
}

}  // namespace memroof::import
