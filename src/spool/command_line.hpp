#pragma once

// Arguments often hold tokens, so only the names of a program and of its script are kept.

#include <algorithm>
#include <array>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace memroof::spool {

inline bool names_a_script(std::string_view word) {
  constexpr std::array endings{".py", ".sh", ".jl", ".js", ".lua", ".pl", ".rb", ".R"};
  return !word.starts_with('-') && word.find_first_of("=:?@ ") == word.npos &&
         std::ranges::any_of(endings, [&](const char* ending) { return word.ends_with(ending); });
}

// "python train.py" for `/usr/bin/python -u src/train.py --token X`.
inline std::string program_and_script(std::span<const std::string> words) {
  const auto name_of = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
  // A shell's command may begin with settings of the environment, whose values may hold spaces.
  const auto is_setting = [](const std::string& word) {
    return word.substr(0, word.find('/')).find('=') != std::string::npos;
  };
  auto program = words.begin();
  for (; program != words.end() && is_setting(*program); ++program) {
    if (program->find_first_of("\"'`(\\") != std::string::npos) return {};
  }
  if (program == words.end()) return {};
  std::string name = name_of(*program);
  for (auto word = program + 1; word != words.end(); ++word) {
    const std::string& before = *(word - 1);
    if (before == "-m" && word == program + 2 && name.starts_with("python"))
      return name + " -m " + *word;
    const bool is_a_value = before.starts_with("--") && before.find('=') == std::string::npos;
    if (!is_a_value && names_a_script(*word)) return name + " " + name_of(*word);
  }
  return name;
}

// For a command whose words were joined.
inline std::string program_and_script(const std::string& command) {
  std::istringstream text(command);
  std::vector<std::string> words;
  for (std::string word; text >> word;) words.push_back(word);
  return program_and_script(words);
}

inline std::string command_to_record(std::span<const std::string> words, bool keep_arguments) {
  if (!keep_arguments) {
    // A process that sets its own title may have its whole command in the first word.
    const bool is_title = !words.empty() && words[0].find(" -") != std::string::npos;
    return is_title ? program_and_script(words[0]) : program_and_script(words);
  }
  std::string command;
  for (const std::string& word : words) command.append(command.empty() ? "" : " ").append(word);
  return command;
}

}  // namespace memroof::spool
