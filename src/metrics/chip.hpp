#pragma once

// What the files under data/metrics say of one chip. docs/reference/metric-files.md describes each
// key.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "metrics/readings.hpp"

namespace memroof::metrics {

class CounterNames;
class Expression;

// A name in a formula.
struct Operand {
  enum class Kind : std::uint8_t { counter, metric, fact, time, pass_time, calls };
  Kind kind = Kind::counter;
  std::string name;       // of a fact, without "device."
  std::size_t index = 0;  // in Chip::counters or Chip::metrics
  bool optional = false;  // counts as 0 when unknown
};

// Where something was defined.
struct Place {
  std::string file;
  std::size_t line = 0;
};

struct Formula {
  std::string text;
  std::vector<std::string> optional;
  Exactness bound = Exactness::exact;
  std::string caveat;
  bool unconfirmed = false;
  bool across_passes = false;  // each operand keeps the value that it has on its own
  Place place;

  std::vector<Operand> operands;
  std::shared_ptr<Expression> expression;
  // It grows with each operand, so their bounds and caveats carry over.
  bool increasing = false;
};

struct Metric {
  std::string id;
  std::string label;  // empty for a term, which only other formulas use
  std::string unit;
  std::string meaning;
  std::string caveat;
  std::string correction;
  std::string over_peak;  // why it can pass its peak
  std::string undefined;  // what it means when no formula gives a number
  std::string absent;     // why this chip cannot count it
  Exactness bound = Exactness::exact;
  std::vector<std::string> parts;
  std::vector<Formula> formulas;  // alternatives, best first
  std::vector<Formula> peaks;     // likewise
  Place place;

  // False for a quantity that makes no sense on this chip.
  [[nodiscard]] bool exists() const { return !formulas.empty() || !absent.empty(); }
};

// A test for counters that cannot be right.
struct Check {
  std::string id;
  std::string problem;  // Diagnostic::id
  Formula when;
  std::string text;
  std::vector<std::string> discards;  // counters and metrics that are then unknown
  std::vector<Operand> discarded;     // the same, linked
};

// A cache or memory in the memory chart. Its other fields name metrics, or are empty.
struct ChartEntry {
  std::string id, label, from;
  std::string read, write, total, hit, latency, to_l2;
};

// Counters that belong in one pass.
struct CounterGroup {
  std::string name;
  std::vector<std::string> counters;
};

using Replacements = std::vector<std::pair<std::string, std::string>>;

struct Chip {
  std::string id;
  std::string name;
  std::string extends;
  std::string vendor;
  std::vector<std::string> archs;
  std::string units_label;      // "CUs"
  std::string collect_command;  // the vendor's, with {} for the counters
  std::string collect_separator;
  Replacements collected_elsewhere;  // a pattern, and the command for such counters

  std::string counter_pattern;   // what a counter's name looks like
  std::string averaged_pattern;  // counters that are averaged over time, not added
  Replacements same_counter;     // regular expressions that bring spellings of a name together
  Replacements rename;           // this chip's spelling of the names that it inherits

  std::vector<Metric> metrics;
  std::vector<Check> checks;
  std::vector<std::string> speed_of_light;
  std::vector<ChartEntry> chart;
  std::map<std::string, std::vector<CounterGroup>> plans;  // by goal
  std::map<std::string, std::size_t> slots;  // counters in one pass, by the prefix of their names

  std::vector<std::string> counters;  // all that its formulas use
  std::shared_ptr<const CounterNames> counter_names;
  std::map<std::string, std::size_t, std::less<>> metric_index;

  [[nodiscard]] const Metric* find(std::string_view metric_id) const {
    const auto found = metric_index.find(metric_id);
    return found == metric_index.end() ? nullptr : &metrics[found->second];
  }
};

}  // namespace memroof::metrics
