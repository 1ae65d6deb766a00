#include "cli/help/commands.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <functional>
#include <iostream>
#include <map>
#include <memory>

#include "cli/common/report_output.hpp"
#include "cli/help/completion.hpp"
#include "cli/help/files.hpp"
#include "cli/help/manual_page.hpp"
#include "cli/help/options_page.hpp"
#include "report/diagnostics.hpp"
#include "report/reference_pages.hpp"

namespace memroof::cli {
namespace {

// The words come on standard input, each ended by a null, so that none is taken for an option.
// The answer's first line is "program WORD", "files KEPT" or "words KEPT", with the numbers of
// help::Completion. Each further line is a candidate, a tab and its description.
int answer_shell(const CLI::App& app) {
  std::vector<std::string> words;
  for (std::string word; std::getline(std::cin, word, '\0');) words.push_back(word);
  const help::Completion completion = help::complete(help::outline_of(app), words);
  std::string answer =
      completion.program_word != 0
          ? fmt::format("program {}\n", completion.program_word)
          : fmt::format("{} {}\n", completion.files ? "files" : "words", completion.kept_chars);
  for (const auto& [word, description] : completion.candidates) {
    answer += fmt::format("{}\t{}\n", word, description);
  }
  print_result(answer);
  return 0;
}

}  // namespace

Command add_completion(CLI::App& app) {
  auto shell = std::make_shared<std::string>();
  CLI::App* command =
      app.add_subcommand("completion", "Print the script that makes Tab complete in a shell");
  command->add_option("SHELL", *shell, "The shell that will read it")
      ->transform(CLI::IsMember({"bash", "zsh", "fish"}, CLI::ignore_case))
      ->required();
  return {command, [shell] {
            print_result(help::help_file("completion." + *shell));
            return 0;
          }};
}

Command add_complete_words(CLI::App& app) {
  return {app.add_subcommand("complete-words")->group(""), [&app] { return answer_shell(app); }};
}

Command add_reference(CLI::App& app) {
  auto page = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("reference")->group("");
  const std::map<std::string, std::function<std::string()>> writers{
      {"datasheets", report::datasheets_page},
      {"diagnostics", report::diagnostics_page},
      {"options", [&app] { return help::options_page(help::outline_of(app)); }},
      {"profile-tables", report::profile_tables_page}};
  command->add_option("PAGE", *page)->check(CLI::IsMember(writers))->required();
  return {command, [page, writers] {
            print_result(writers.at(*page)());
            return 0;
          }};
}

Command add_manual(CLI::App& app) {
  return {app.add_subcommand("manual", "Print the manual page, as roff"), [&app] {
            print_result(help::manual_page(help::outline_of(app)));
            return 0;
          }};
}

}  // namespace memroof::cli
