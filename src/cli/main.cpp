#include <CLI/CLI.hpp>

#include <algorithm>
#include <exception>
#include <iostream>
#include <vector>

#include "cli/commands.hpp"
#include "cli/help/commands.hpp"
#include "cli/help/outline.hpp"
#include "support/messages.hpp"

namespace memroof::cli {
namespace {

std::vector<Command> add_commands(CLI::App& app, std::span<char*> command_line) {
  return {
      // one line a command, in the order of --help
      add_record(app, command_line),
      add_analyze(app),
      add_diff(app),
      add_export(app),
      add_watch(app),
      add_doctor(app),
      add_bench(app),
      add_model(app),
      add_sim(app),
      add_explain(app),
      add_completion(app),
      add_manual(app),
      add_complete_words(app),
      add_reference(app),
      add_shared_sampler(app),
  };
}

int dispatch(int argc, char** argv) {
  CLI::App app("How many bytes a GPU program moved, how near that is to the limit, and why.",
               "memroof");
  app.set_version_flag("--version", "memroof " MEMROOF_VERSION);
  app.require_subcommand(0, 1);
  // Checks the arguments and does nothing, for lines that need a GPU to run.
  const CLI::Option* parse_only = app.add_flag("--parse-only")->group("");
  const auto commands = add_commands(app, std::span(argv, static_cast<std::size_t>(argc)));
  help::show_examples_in_help(app);
  const auto chosen = [&] {
    return std::ranges::find_if(commands, [](const auto& c) { return c.arguments->parsed(); });
  };
  try {
    app.parse(argc, argv);
    if (chosen() != commands.end()) return parse_only->count() > 0 ? 0 : chosen()->run();
    std::cerr << app.help();
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string name =
        chosen() == commands.end() ? "" : chosen()->arguments->get_name() + " ";
    support::tell(std::string(error.what()) + ". See 'memroof " + name + "--help'.");
  } catch (const std::bad_alloc&) {
    support::tell("there is not enough memory. Allow more, or give less input.");
  } catch (const std::exception& error) {
    support::tell(error.what());
  }
  return chosen() == commands.end() ? exit_bad_input : chosen()->failure_status;
}

}  // namespace
}  // namespace memroof::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a faulty option definition can throw here
int main(int argc, char** argv) { return memroof::cli::dispatch(argc, argv); }
