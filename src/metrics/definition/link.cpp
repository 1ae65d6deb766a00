#include "metrics/definition/link.hpp"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <stdexcept>

#include "devices/properties.hpp"
#include "metrics/definition/counter_names.hpp"
#include "metrics/definition/expression.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace memroof::metrics {
namespace {

[[noreturn]] void refuse_at(const Place& place, std::string_view message) {
  throw support::UserError(place.file, place.line, message);
}

class Linker {
 public:
  explicit Linker(Chip& chip) : chip_(chip), names_(std::make_shared<CounterNames>(chip)) {
    for (const auto& [from, to] : chip.rename) {
      renames_.emplace_back(std::make_unique<re2::RE2>(from), to);
    }
  }

  void link() {
    visits_.assign(chip_.metrics.size(), Visit::pending);
    heights_.assign(chip_.metrics.size(), 1);
    for (std::size_t index = 0; index < chip_.metrics.size(); ++index) link_metric(index);
    for (Metric& metric : chip_.metrics) {
      for (Formula& peak : metric.peaks) link_formula(peak);
    }
    for (Check& check : chip_.checks) {
      link_formula(check.when);
      for (const std::string& name : check.discards) {
        check.discarded.push_back(operand_for(name, check.when.place));
      }
    }
    for (auto& [goal, groups] : chip_.plans) {
      for (CounterGroup& group : groups) {
        for (std::string& counter : group.counters) respell(counter);
      }
    }
    chip_.counter_names = names_;
  }

 private:
  enum class Visit : std::uint8_t { pending, open, done };

  void respell(std::string& text) const {
    for (const auto& [from, to] : renames_) re2::RE2::GlobalReplace(&text, *from, to);
  }

  void link_metric(std::size_t index) {
    Metric& metric = chip_.metrics[index];
    if (visits_[index] == Visit::done) return;
    if (visits_[index] == Visit::open) {
      refuse_at(metric.place, fmt::format("'{}' is defined in terms of itself", metric.id));
    }
    visits_[index] = Visit::open;
    check_chain(++open_metrics_, metric);
    add_up_parts(metric);
    for (Formula& formula : metric.formulas) {
      link_formula(formula);
      for (const Operand& operand : formula.operands) {
        if (operand.kind != Operand::Kind::metric) continue;
        heights_[index] = std::max(heights_[index], heights_[operand.index] + 1);
      }
    }
    check_chain(heights_[index], metric);
    --open_metrics_;
    visits_[index] = Visit::done;
  }

  // Linking and evaluation both recurse along a chain of metrics.
  static void check_chain(int length, const Metric& metric) {
    constexpr int longest_chain = 100;
    if (length <= longest_chain) return;
    refuse_at(metric.place, fmt::format("'{}' is in a chain of more than the limit of {} metrics, "
                                        "each defined by the next",
                                        metric.id, longest_chain));
  }

  // The sum of those parts that this chip has.
  void add_up_parts(Metric& metric) {
    Formula sum{.place = metric.place};
    for (const std::string& part : metric.parts) {
      const Operand operand = operand_for(part, metric.place);
      const bool is_metric = operand.kind == Operand::Kind::metric;
      if (!is_metric || chip_.metrics[operand.index].exists()) sum.optional.push_back(part);
    }
    if (sum.optional.empty()) return;
    sum.text = fmt::format("{}", fmt::join(sum.optional, " + "));
    metric.formulas.push_back(std::move(sum));
  }

  void link_formula(Formula& formula) {
    constexpr std::size_t longest_formula = 4000;
    respell(formula.text);
    if (formula.text.size() > longest_formula) {
      refuse_at(
          formula.place,
          fmt::format(
              "the formula is longer than the limit of {} characters; move parts of it to [terms]",
              support::format_count(longest_formula)));
    }
    for (std::string& name : formula.optional) respell(name);
    try {
      formula.expression = std::make_shared<Expression>(formula.text);
    } catch (const std::invalid_argument& error) {
      refuse_at(formula.place, fmt::format("bad formula '{}': {}", formula.text, error.what()));
    }
    const std::vector<std::string>& names = formula.expression->names();
    for (const std::string& name : names) {
      formula.operands.push_back(operand_for(name, formula.place));
      formula.operands.back().optional = std::ranges::count(formula.optional, name) > 0;
    }
    for (const std::string& name : formula.optional) {
      if (std::ranges::count(names, name) > 0) continue;
      refuse_at(formula.place, fmt::format("the optional '{}' is not in the formula", name));
    }
    static const re2::RE2 by_time_or_number(R"(/ *(time_ns|pass_ns|[0-9]))");
    std::string rest = formula.text;
    re2::RE2::GlobalReplace(&rest, by_time_or_number, "");
    formula.increasing =
        rest.find_first_of("-/?") == std::string::npos && rest.find("minus(") == std::string::npos;
  }

  Operand operand_for(const std::string& name, const Place& place) {
    constexpr std::string_view fact_prefix = "device.";
    if (name == "time_ns") return {Operand::Kind::time, name};
    if (name == "pass_ns") return {Operand::Kind::pass_time, name};
    if (name == "calls") return {Operand::Kind::calls, name};
    if (const auto metric = chip_.metric_index.find(name); metric != chip_.metric_index.end()) {
      link_metric(metric->second);
      return {Operand::Kind::metric, name, metric->second};
    }
    if (name.starts_with(fact_prefix)) {
      std::string key = name.substr(fact_prefix.size());
      if (std::ranges::count(devices::property::all, key) == 0) {
        refuse_at(place, fmt::format("unknown device fact '{}'; the facts are {}", key,
                                     fmt::join(devices::property::all, ", ")));
      }
      return {Operand::Kind::fact, std::move(key)};
    }
    if (!names_->is_counter(name)) {
      refuse_at(place, fmt::format("'{}' is neither a metric of {} nor the name of a counter; "
                                   "'memroof explain' lists the metrics",
                                   name, chip_.id));
    }
    const std::size_t index = names_->add(name);
    if (index == chip_.counters.size()) chip_.counters.push_back(name);
    return {Operand::Kind::counter, name, index};
  }

  Chip& chip_;
  std::shared_ptr<CounterNames> names_;
  std::vector<std::pair<std::unique_ptr<re2::RE2>, std::string>> renames_;
  std::vector<Visit> visits_;
  std::vector<int> heights_;  // of the longest chain that begins at each metric
  int open_metrics_ = 0;
};

}  // namespace

void link_chip(Chip& chip) { Linker(chip).link(); }

}  // namespace memroof::metrics
