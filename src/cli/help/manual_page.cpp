#include "cli/help/manual_page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/help/examples.hpp"
#include "cli/help/files.hpp"
#include "support/text.hpp"

namespace memroof::cli::help {
namespace {

// roff would otherwise print typographic dashes and quotes, which a shell does not take.
std::string roff_text(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      case '~':
        escaped += "\\(ti";
        break;
      case '^':
        escaped += "\\(ha";
        break;
      case '\n':
        escaped += ' ';
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

std::string bold(std::string_view text) { return fmt::format("\\fB{}\\fR", roff_text(text)); }
std::string italic(std::string_view text) { return fmt::format("\\fI{}\\fR", roff_text(text)); }

std::string sentence(std::string_view text) {
  return roff_text(text) + (text.ends_with('.') ? "\n" : ".\n");
}

std::string parameter_entry(const Parameter& parameter) {
  std::vector<std::string> names(parameter.names.size());
  std::ranges::transform(parameter.names, names.begin(), bold);
  std::string entry = fmt::format(".TP\n{}", fmt::join(names, ", "));
  if (!parameter.value.empty()) entry += (names.empty() ? "" : " ") + italic(parameter.value);
  entry += "\n" + sentence(parameter.description);
  if (!parameter.choices.empty()) {
    entry += sentence(fmt::format("{} of: {}", parameter.comma_separated ? "Some" : "One",
                                  fmt::join(parameter.choices, ", ")));
  }
  if (!parameter.default_value.empty())
    entry += sentence("The default is " + parameter.default_value);
  if (parameter.required && !names.empty()) entry += "Required.\n";
  return entry;
}

std::string usage_line(const Outline& command) {
  std::string line = bold(command.path);
  if (!command.needs_subcommand) line += " [" + italic("OPTIONS") + "]";
  if (command.operands_are_a_program) line += " " + bold("--");
  for (const Parameter& operand : command.operands) {
    const std::string word = italic(operand.value) + (operand.repeats ? "..." : "");
    line += operand.required ? " " + word : " [" + word + "]";
  }
  if (command.needs_subcommand) line += " " + italic("COMMAND");
  return line + "\n";
}

std::string option_entries(const Outline& command) {
  std::vector<std::string> groups;
  for (const Parameter& option : command.options) {
    if (std::ranges::count(groups, option.group) == 0) groups.push_back(option.group);
  }
  std::string entries;
  for (const std::string& group : groups) {
    // The first group is that of --help, which the page describes once for all commands.
    if (group != groups.front()) entries += fmt::format(".PP\n{}:\n", roff_text(group));
    for (const Parameter& option : command.options) {
      if (option.group == group && option.names.back() != "--help")
        entries += parameter_entry(option);
    }
  }
  return entries;
}

// A line that is too long for an 80-column terminal goes on after a backslash.
std::string example_entries(const Outline& command) {
  constexpr std::size_t columns = 60;
  std::string entries;
  for (const Example& example : examples_of(command.path)) {
    std::vector<std::string> lines = support::wrapped(example.line, columns);
    std::ranges::transform(lines, lines.begin(), roff_text);
    entries += fmt::format(".PP\n{}:\n.RS 4\n.EX\n{}\n.EE\n.RE\n", roff_text(example.purpose),
                           fmt::join(lines, " \\e\n    "));
  }
  return entries;
}

std::string command_sections(const Outline& parent) {
  std::string sections;
  for (const Outline& command : parent.subcommands) {
    sections += fmt::format(".SS \"{}\"\n{}.PP\n{}", roff_text(command.path), usage_line(command),
                            sentence(command.description));
    if (!command.notes.empty()) sections += sentence(command.notes);
    for (const Parameter& operand : command.operands) sections += parameter_entry(operand);
    sections += option_entries(command) + example_entries(command) + command_sections(command);
  }
  return sections;
}

}  // namespace

std::string manual_page(const Outline& program) {
  std::string summary;
  for (const Outline& command : program.subcommands) {
    summary += fmt::format(".TP 12\n{}\n{}", bold(command.name), sentence(command.description));
  }
  return fmt::format(fmt::runtime(help_file("memroof.1.in")), fmt::arg("version", MEMROOF_VERSION),
                     fmt::arg("summary", summary), fmt::arg("commands", command_sections(program)),
                     fmt::arg("examples", example_entries(program)));
}

}  // namespace memroof::cli::help
