#include "metrics/reference/lookup.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "metrics/definition/counter_names.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace memroof::metrics::reference {
namespace {

constexpr std::size_t most_suggestions = 6;
constexpr std::size_t longest_name = 100;

// The fewest edits that make `typed` a part of `name`.
std::size_t edits_to_occur_in(std::string_view typed, std::string_view name) {
  std::vector<std::size_t> column(typed.size() + 1);
  std::iota(column.begin(), column.end(), 0);
  std::size_t fewest = typed.size();
  for (const char letter : name) {
    std::size_t diagonal = 0;
    for (std::size_t i = 1; i < column.size(); ++i) {
      const std::size_t swapped = diagonal + (typed[i - 1] == letter ? 0 : 1);
      diagonal = column[i];
      column[i] = std::min({swapped, column[i] + 1, column[i - 1] + 1});
    }
    fewest = std::min(fewest, column.back());
  }
  return fewest;
}

std::vector<std::string> near_ids(const Chips& chips, const std::string& typed) {
  std::set<std::pair<std::size_t, std::string>> scored;
  for (const auto& chip : chips) {
    for (const Metric& metric : chip->metrics) {
      if (metric.label.empty() || !metric.exists()) continue;
      const std::size_t edits =
          std::min(edits_to_occur_in(typed, support::letters_and_digits(metric.id)),
                   edits_to_occur_in(typed, support::letters_and_digits(metric.label)));
      if (edits <= typed.size() / 4) scored.emplace(edits, metric.id);
    }
  }
  std::vector<std::string> ids;
  for (const auto& [edits, id] : scored) {
    if (edits == scored.begin()->first && ids.size() < most_suggestions) ids.push_back(id);
  }
  return ids;
}

std::set<std::string> users_of_counter(const Chips& chips, const std::string& name) {
  std::set<std::string> ids;
  for (const auto& chip : chips) {
    const auto counter = chip->counter_names->find(name);
    const auto is_it = [&](const Operand& operand) {
      return operand.kind == Operand::Kind::counter && operand.index == counter;
    };
    for (const Metric& metric : chip->metrics) {
      for (const Formula& formula : metric.formulas) {
        if (std::ranges::any_of(formula.operands, is_it)) ids.insert(metric.id);
      }
    }
  }
  return ids;
}

}  // namespace

std::string metric_meant(const Chips& chips, std::string_view name) {
  name = name.substr(0, longest_name);
  const std::string typed = support::letters_and_digits(name);
  for (const auto field : {&Metric::id, &Metric::label}) {
    for (const auto& chip : chips) {
      for (const Metric& metric : chip->metrics) {
        if (!typed.empty() && support::letters_and_digits(metric.*field) == typed) return metric.id;
      }
    }
  }
  if (const auto users = users_of_counter(chips, std::string(name)); !users.empty()) {
    throw support::UserError(fmt::format("'{}' is a counter. The metrics that use it are {}.", name,
                                         fmt::join(users, ", ")));
  }
  const auto near = typed.empty() ? std::vector<std::string>() : near_ids(chips, typed);
  throw support::UserError(
      fmt::format("there is no metric '{}'. {}'memroof explain' lists them all.", name,
                  near.empty() ? "" : fmt::format("Did you mean {}? ", fmt::join(near, ", "))));
}

}  // namespace memroof::metrics::reference
