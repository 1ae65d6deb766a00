#include "metrics/evaluation/unknown_reason.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "metrics/plan.hpp"
#include "support/pattern.hpp"

namespace memroof::metrics {
namespace {

// All that stands between a metric and a value, along each preferred formula.
class Obstacles {
 public:
  explicit Obstacles(Calculation& calculation) : calculation_(calculation) {}

  void look_into(const Operand& operand) {
    if (calculation_.of_operand(operand).known()) return;
    if (const std::string* reason = calculation_.discarded(operand)) {
      keep_first(final_, *reason);
    } else if (operand.kind == Operand::Kind::metric) {
      look_into(calculation_.chip().metrics[operand.index]);
    } else if (operand.kind == Operand::Kind::fact) {
      keep_first(other_, fmt::format("the device's {} is not known: give --device", operand.name));
    } else if (operand.kind != Operand::Kind::counter) {
      keep_first(other_, "the input holds no usable time for these launches");
    } else if (std::ranges::count(counters_, operand.index) == 0) {
      counters_.push_back(operand.index);
    }
  }

  void write_to(Reading& reading) const {
    if (!final_.empty() || counters_.empty()) {
      reading.unknown = final_.empty() ? other_ : final_;
      reading.chip_cannot_count = chip_cannot_count_;
      return;
    }
    for (const std::size_t counter : counters_) {
      reading.missing_counters.push_back(calculation_.chip().counters[counter]);
    }
    constexpr std::size_t most_named = 4;
    const std::span<const std::string> all(reading.missing_counters);
    const std::size_t named = all.size() > most_named ? most_named - 1 : all.size();
    const bool one = all.size() == 1;
    const auto& refused = calculation_.machine().refused_counters;
    if (const auto name = std::ranges::find_first_of(all, refused); name != all.end()) {
      reading.unknown = fmt::format(
          "the installed profiler does not offer {} on this GPU; a later release may", *name);
      return;
    }
    reading.unknown =
        fmt::format("{}{} {} not collected; `{}` collects {}", fmt::join(all.first(named), ", "),
                    named < all.size() ? fmt::format(" and {} more", all.size() - named) : "",
                    one ? "was" : "were", command(all), one ? "it" : "them");
  }

 private:
  static void keep_first(std::string& slot, std::string text) {
    if (slot.empty()) slot = std::move(text);
  }

  void look_into(const Metric& metric) {
    if (metric.formulas.empty()) {
      chip_cannot_count_ |= !metric.absent.empty();
      keep_first(final_, metric.absent.empty() ? no_formula() : metric.absent);
      return;
    }
    // Where the inputs were there, it was the arithmetic that failed.
    const auto known = [&](const Operand& each) { return calculation_.of_operand(each).known(); };
    const auto had_inputs = [&](const Formula& f) {
      return std::ranges::all_of(f.operands, [&](const Operand& each) {
        return known(each) || (each.optional && each.kind == Operand::Kind::counter);
      });
    };
    const Formula& formula = easiest(metric);
    if (formula.text == "unknown") {
      keep_first(other_, no_formula());
    } else if (!metric.undefined.empty() && std::ranges::any_of(metric.formulas, had_inputs)) {
      keep_first(other_, metric.undefined);
    } else if (had_inputs(formula)) {
      keep_first(other_, "the count that it is divided by is 0");
    } else {
      for (const Operand& operand : formula.operands) {
        if (!operand.optional || operand.kind != Operand::Kind::counter) look_into(operand);
      }
    }
  }

  // The best alternative that `memroof record` collects, or else the best of all. A sum of parts
  // comes after its short cuts, but is what the user should collect.
  [[nodiscard]] const Formula& easiest(const Metric& metric) const {
    if (!metric.parts.empty()) return metric.formulas.back();
    const auto planned = [&](const Formula& formula) {
      return std::ranges::all_of(formula.operands, [&](const Operand& operand) {
        return operand.kind != Operand::Kind::counter || operand.optional ||
               calculation_.machine().collected_by[operand.index];
      });
    };
    const auto found = std::ranges::find_if(metric.formulas, planned);
    return found == metric.formulas.end() ? metric.formulas.front() : *found;
  }

  [[nodiscard]] std::string no_formula() const {
    const devices::Hardware& hardware = calculation_.machine().hardware;
    if (hardware.vendor.empty()) return "the input holds no hardware counters";
    if (hardware.arch.empty()) return "its formula depends on the chip: give --device";
    return fmt::format("memroof has no formula for it on {}", hardware.arch);
  }

  // memroof's own command if one mode collects them all, else the vendor's.
  [[nodiscard]] std::string command(std::span<const std::string> names) const {
    const Machine& machine = calculation_.machine();
    const auto goal_of = [&](std::size_t counter) { return machine.collected_by[counter]; };
    const auto unplanned = [&](std::size_t counter) { return !goal_of(counter); };
    if (std::ranges::none_of(counters_, unplanned)) {
      switch (*goal_of(std::ranges::max(counters_, {}, goal_of))) {
        case Goal::hbm:
        case Goal::bounds:
          return "memroof record -- PROGRAM";
        case Goal::levels:
          return "memroof record --levels all -- PROGRAM";
        case Goal::exact:
          return "memroof record --mode exact -- PROGRAM";
      }
    }
    for (const auto& [pattern, other_command] : machine.chip->collected_elsewhere) {
      const support::Pattern theirs(pattern);
      if (std::ranges::any_of(names, [&](const auto& name) { return theirs.found_in(name); }))
        return other_command;
    }
    std::vector<std::string> commands;
    for (const auto& pass : plan_counters(*machine.chip, names).passes) {
      std::string& text = commands.emplace_back(machine.chip->collect_command);
      if (const std::size_t gap = text.find("{}"); gap != std::string::npos)
        text.replace(gap, 2, fmt::format("{}", fmt::join(pass, machine.chip->collect_separator)));
    }
    return fmt::format("{}", fmt::join(commands, "; "));
  }

  Calculation& calculation_;
  std::string final_;  // no further recording would help
  std::vector<std::size_t> counters_;
  std::string other_;
  bool chip_cannot_count_ = false;
};

}  // namespace

void explain_unknown(Calculation& calculation, const Operand& operand, Reading& reading) {
  Obstacles obstacles(calculation);
  obstacles.look_into(operand);
  obstacles.write_to(reading);
}

}  // namespace memroof::metrics
