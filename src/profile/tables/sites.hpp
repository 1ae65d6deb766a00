#pragma once

// Which code issued the devices' work.

#include "profile/tables/work.hpp"

namespace memroof::profile {

struct Frame {
  OptionalIdOf<Frame> caller;
  IdOf<Name> file;
  std::uint32_t line = 0;
  IdOf<Name> function;

  static constexpr Table table{.name = "frames",
                               .row_name = "frame",
                               .meaning = "A frame of a stack, in Python or in native code."};
  static void columns(auto& row, auto&& visit) {
    visit({"caller", "An earlier row"}, row.caller);
    visit({"file",
           "From its package's name on, or with `~` for a home folder. Without debug information, "
           "the binary"},
          row.file);
    visit({"line", "0 is unknown"}, row.line);
    visit({"function", "Without a line, it ends in the offset of the call"}, row.function);
  }
};

enum class Phase : std::uint8_t { unknown, forward, backward, optimiser };
constexpr auto words_of(Phase) {
  return std::to_array<std::string_view>({"unknown", "forward", "backward", "optimiser"});
}

struct Site {
  OptionalIdOf<Frame> stack;
  OptionalIdOf<Name> model;
  OptionalIdOf<Name> module;
  OptionalIdOf<Name> module_class;
  OptionalIdOf<Name> operator_name;
  OptionalIdOf<Name> inputs;
  Phase phase = Phase::unknown;
  bool continues = false;

  static constexpr Table table{
      .name = "sites",
      .row_name = "site",
      .meaning =
          "A place in the program that issues work. That of a backward pass has its forward line."};
  static void columns(auto& row, auto&& visit) {
    visit({"stack", "Its innermost frame"}, row.stack);
    visit({"model", "The class of the outermost module, or of the optimiser"}, row.model);
    visit({"module", "The path from there to the innermost module, as in `model.layers.3.mlp`"},
          row.module);
    visit({"module_class", "Of the innermost module"}, row.module_class);
    visit({"operator", "The innermost"}, row.operator_name);
    visit({"inputs", "As in `operator_calls`"}, row.inputs);
    visit({"phase"}, row.phase);
    visit({"continues", "That call of the operator has launched a kernel already"}, row.continues);
  }
};

struct LaunchSite {
  IdOf<Launch> work;
  IdOf<Site> site;

  static constexpr Table table{.name = "sites_of_launches",
                               .row_name = "site of a launch",
                               .meaning =
                                   "Where a launch was issued, or captured if it is in a graph. A "
                                   "launch that is absent here has no known site.",
                               .large = true};
  static void columns(auto& row, auto&& visit) {
    visit({"launch", "", Role::position}, row.work);
    visit({"site", "", Role::shared}, row.site);
  }
};

struct TransferSite {
  IdOf<Transfer> work;
  IdOf<Site> site;

  static constexpr Table table{.name = "sites_of_transfers",
                               .row_name = "site of a transfer",
                               .meaning = "The same for a transfer.",
                               .large = true};
  static void columns(auto& row, auto&& visit) {
    visit({"transfer", "", Role::position}, row.work);
    visit({"site", "", Role::shared}, row.site);
  }
};

struct LearningSpell {
  IdOf<Process> process;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::int64_t cost_ns = 0;

  static constexpr Table table{
      .name = "learning_spells",
      .row_name = "spell of learning",
      .meaning = "When the devices ran work whose calls were slowed to learn their sites.",
      .times = Times::required};
  static void columns(auto& row, auto&& visit) {
    visit({"process"}, row.process);
    visit({"start_ns", "", Role::start}, row.start_ns);
    visit({"end_ns", "", Role::end}, row.end_ns);
    visit({"cost_ns", "The time that the program's threads spent on it"}, row.cost_ns);
  }
};

}  // namespace memroof::profile
