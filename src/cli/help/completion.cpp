#include "cli/help/completion.hpp"

#include <algorithm>
#include <set>

#include "devices/datasheet.hpp"
#include "metrics/catalog.hpp"
#include "metrics/chip.hpp"
#include "report/diagnostics.hpp"

namespace memroof::cli::help {
namespace {

// Where the finished words leave the parser.
struct Position {
  const Outline* command = nullptr;
  const Parameter* awaits_value = nullptr;
  std::size_t operands_given = 0;
  bool options_ended = false;
};

// An option as one word spells it.
struct OptionWord {
  const Parameter* option = nullptr;
  std::size_t value_start = 0;  // 0 if the word holds no value, unlike "--to=1s" and "-fo1.memroof"
};

const Parameter* option_named(const Outline& command, std::string_view name) {
  const auto found = std::ranges::find_if(command.options, [&](const Parameter& option) {
    return std::ranges::count(option.names, name) > 0;
  });
  return found == command.options.end() ? nullptr : &*found;
}

OptionWord read_option_word(const Outline& command, std::string_view word) {
  if (word.starts_with("--")) {
    const std::size_t equals = word.find('=');
    return {option_named(command, word.substr(0, equals)),
            equals == std::string_view::npos ? 0 : equals + 1};
  }
  for (std::size_t i = 1; i < word.size(); ++i) {
    const Parameter* option = option_named(command, std::string{'-', word[i]});
    if (option != nullptr && !option->value.empty())
      return {option, i + 1 < word.size() ? i + 1 : 0};
  }
  return {};
}

bool is_option(const Position& position, std::string_view word) {
  return !position.options_ended && word.starts_with('-');
}

void pass_word(Position& position, std::string_view word) {
  const auto& subcommands = position.command->subcommands;
  if (position.awaits_value != nullptr) {
    position.awaits_value = nullptr;
  } else if (word == "--" && !position.options_ended) {
    position.options_ended = true;
  } else if (is_option(position, word)) {
    const auto [option, value_start] = read_option_word(*position.command, word);
    if (option != nullptr && !option->value.empty() && value_start == 0)
      position.awaits_value = option;
  } else if (const auto named = std::ranges::find(subcommands, word, &Outline::name);
             named != subcommands.end() && position.operands_given == 0) {
    position = {.command = &*named};
  } else {
    ++position.operands_given;
  }
}

std::vector<Candidate> explained_ids() {
  const auto catalog = metrics::Catalog::built_in();
  std::set<std::string> seen;
  std::vector<Candidate> ids;
  for (const std::string& chip_id : catalog.chip_ids()) {
    const auto chip = catalog.chip(chip_id);
    for (const metrics::Metric& metric : chip->metrics) {
      if (!metric.label.empty() && seen.insert(metric.id).second)
        ids.push_back({metric.id, metric.label});
    }
  }
  for (const std::string& id : report::diagnostic_ids())
    ids.push_back({id, "a finding or warning"});
  return ids;
}

Completion values_of(const Parameter& parameter) {
  Completion values;
  for (const std::string& choice : parameter.choices) values.candidates.push_back({choice});
  if (!values.candidates.empty()) return values;
  if (parameter.value == "ID") return {.candidates = explained_ids()};
  if (std::ranges::count(parameter.names, "--device") > 0) {
    for (const auto& sheet : devices::datasheets())
      values.candidates.push_back({sheet.id, sheet.name});
  }
  values.files = parameter.names.empty() || parameter.value == "FILE" || parameter.value == "PATH";
  return values;
}

Completion option_values(const Parameter& option, std::string_view word, std::size_t value_start) {
  Completion values = values_of(option);
  const std::size_t comma = word.rfind(',');
  const bool in_list = option.comma_separated && comma != std::string_view::npos;
  values.kept_chars = in_list ? comma + 1 : value_start;
  return values;
}

Completion option_names(const Outline& command) {
  Completion names;
  for (const Parameter& option : command.options) {
    for (const std::string& name : option.names)
      names.candidates.push_back({name, option.description});
  }
  if (command.operands_are_a_program) names.candidates.push_back({"--", "The program follows"});
  return names;
}

Completion operands_and_subcommands(const Position& position) {
  const auto& operands = position.command->operands;
  Completion completion;
  if (position.operands_given < operands.size()) {
    completion = values_of(operands[position.operands_given]);
  } else if (!operands.empty() && operands.back().repeats) {
    completion = values_of(operands.back());
  }
  if (position.operands_given > 0 || position.options_ended) return completion;
  for (const Outline& subcommand : position.command->subcommands) {
    completion.candidates.push_back({subcommand.name, subcommand.description});
  }
  return completion;
}

Completion all_that_fits(const Position& position, std::string_view word) {
  if (position.awaits_value != nullptr) return option_values(*position.awaits_value, word, 0);
  if (!is_option(position, word)) return operands_and_subcommands(position);
  const auto [option, value_start] = read_option_word(*position.command, word);
  if (option != nullptr && value_start > 0) return option_values(*option, word, value_start);
  return option_names(*position.command);
}

}  // namespace

Completion complete(const Outline& program, std::span<const std::string> words) {
  if (words.size() < 2) return {};
  Position position{.command = &program};
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (position.command->operands_are_a_program && position.awaits_value == nullptr &&
        !is_option(position, words[i]))
      return {.program_word = i};
    if (i + 1 < words.size()) pass_word(position, words[i]);
  }
  Completion completion = all_that_fits(position, words.back());
  const std::string typed = words.back().substr(completion.kept_chars);
  std::erase_if(completion.candidates,
                [&](const Candidate& candidate) { return !candidate.word.starts_with(typed); });
  return completion;
}

}  // namespace memroof::cli::help
