#include "cli/help/options_page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/help/examples.hpp"

namespace memroof::cli::help {
namespace {

std::string markdown_sentence(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '*' || letter == '|' || letter == '<') escaped += '\\';
    escaped += letter == '\n' ? ' ' : letter;
  }
  return escaped + (text.ends_with('.') ? "" : ".");
}

std::string parameter_row(const Parameter& parameter) {
  std::string spelling = fmt::format("{}", fmt::join(parameter.names, ", "));
  if (!parameter.value.empty()) spelling += (spelling.empty() ? "" : " ") + parameter.value;
  std::string meaning = markdown_sentence(parameter.description);
  if (!parameter.choices.empty()) {
    meaning += fmt::format(" Give {} of `{}`.", parameter.comma_separated ? "some" : "one",
                           fmt::join(parameter.choices, "`, `"));
  }
  if (!parameter.default_value.empty())
    meaning += fmt::format(" The default is `{}`.", parameter.default_value);
  if (parameter.required) meaning += " It is required.";
  return fmt::format("| `{}` | {} |\n", spelling, meaning);
}

// A table for each group. The first is that of --help, and also takes the operands.
std::string parameter_tables(const Outline& command) {
  std::vector<std::pair<std::string, std::string>> tables;
  for (const Parameter& option : command.options) {
    auto table = std::ranges::find(tables, option.group, &decltype(tables)::value_type::first);
    if (table == tables.end()) table = tables.insert(table, {option.group, ""});
    if (option.names.back() != "--help") {
      table->second += parameter_row(option);
    } else {
      for (const Parameter& operand : command.operands) table->second += parameter_row(operand);
    }
  }
  std::string text;
  for (const auto& [group, rows] : tables) {
    if (rows.empty()) continue;
    if (group != tables.front().first) text += fmt::format("\n**{}**\n", group);
    text += "\n| Argument | Meaning |\n|---|---|\n" + rows;
  }
  return text;
}

std::string markdown_sections(const Outline& parent) {
  std::string sections;
  for (const Outline& command : parent.subcommands) {
    sections += fmt::format("\n## {}\n\n{}", command.path, markdown_sentence(command.description));
    if (!command.notes.empty()) sections += " " + markdown_sentence(command.notes);
    sections += "\n\n```sh\n";
    for (const Example& example : examples_of(command.path))
      sections += fmt::format("# {}\n{}\n", example.purpose, example.line);
    sections += "```\n" + parameter_tables(command) + markdown_sections(command);
  }
  return sections;
}

}  // namespace

std::string options_page(const Outline& program) {
  return "# Commands and options\n\n`scripts/generate` writes this page from the definition that "
         "parses the command line.\n`memroof COMMAND --help` and `man memroof` say the same.\n" +
         markdown_sections(program);
}

}  // namespace memroof::cli::help
