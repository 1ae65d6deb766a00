#pragma once

#include <CLI/CLI.hpp>

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace memroof::cli {

// An option that takes one of some words, in any letter case, and stores that word's value.
template <typename Value, typename Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Target& target,
                        const std::vector<std::pair<std::string, Value>>& choices,
                        const std::string& help) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto store = [&target, values = std::map(choices.begin(), choices.end())](
                         const std::string& word) { target = values.at(word); };
  return command.add_option_function<std::string>(name, store, help)
      ->transform(CLI::IsMember(words, CLI::ignore_case));
}

}  // namespace memroof::cli
