#include "cli/help/outline.hpp"

#include <CLI/CLI.hpp>

#include "cli/help/examples.hpp"
#include "support/text.hpp"

namespace memroof::cli::help {
namespace {

constexpr std::string_view examples_heading = "Examples:";

std::string path_of(const CLI::App& command) {
  const CLI::App* parent = command.get_parent();
  return parent == nullptr ? command.get_name() : path_of(*parent) + " " + command.get_name();
}

// CLI11 tells an option's choices only as text, after its type: "TEXT:{sample,exact}".
void read_type(std::string_view type, Parameter& parameter) {
  const std::size_t open = type.find(":{");
  if (open != std::string_view::npos) {
    const std::string_view list = type.substr(open + 2, type.find('}', open) - open - 2);
    for (const auto choice : support::split(list, ',')) parameter.choices.emplace_back(choice);
  }
  // A range follows in the same way, as in "INT:INT in [1 - 16]"; "[HOST:]PORT" is one name.
  const std::size_t name_end = type.find(':', type.starts_with('[') ? type.find(']') : 0);
  parameter.value = type.substr(0, name_end);
  if (parameter.value == "TEXT" && !parameter.choices.empty()) parameter.value = "CHOICE";
}

Parameter parameter_of(const CLI::Option& option) {
  Parameter parameter{.description = option.get_description(),
                      .group = option.get_group(),
                      .required = option.get_required(),
                      .repeats = option.get_expected_max() > 1,
                      .comma_separated = option.get_delimiter() == ','};
  for (const auto& name : option.get_snames()) parameter.names.push_back("-" + name);
  for (const auto& name : option.get_lnames()) parameter.names.push_back("--" + name);
  if (option.get_items_expected_max() > 0) {
    read_type(option.get_type_name(), parameter);
    parameter.default_value = option.get_default_str();
  }
  if (option.get_positional()) parameter.value = option.get_name(true);
  return parameter;
}

}  // namespace

Outline outline_of(const CLI::App& command) {
  const std::string footer = command.get_footer();
  Outline outline{
      .name = command.get_name(),
      .path = path_of(command),
      .description = command.get_description(),
      .notes = std::string(support::trimmed(footer.substr(0, footer.find(examples_heading)))),
      .operands_are_a_program = command.get_positionals_at_end(),
      .needs_subcommand = command.get_require_subcommand_min() > 0};
  const auto shown = [](const auto* part) { return !part->get_group().empty(); };
  for (const CLI::Option* option : command.get_options(shown)) {
    (option->get_positional() ? outline.operands : outline.options)
        .push_back(parameter_of(*option));
  }
  for (const CLI::App* subcommand : command.get_subcommands(shown)) {
    outline.subcommands.push_back(outline_of(*subcommand));
  }
  return outline;
}

void show_examples_in_help(CLI::App& command) {
  std::string footer = command.get_footer();
  const std::vector<Example> examples = examples_of(path_of(command));
  if (!examples.empty()) footer.append(footer.empty() ? "" : "\n\n").append(examples_heading);
  for (const Example& example : examples) {
    footer.append("\n  # ").append(example.purpose).append("\n  ").append(example.line);
  }
  command.footer(footer);
  for (CLI::App* subcommand : command.get_subcommands([](const CLI::App*) { return true; })) {
    show_examples_in_help(*subcommand);
  }
}

}  // namespace memroof::cli::help
