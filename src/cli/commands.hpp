#pragma once

// This folder is the command line. Each command parses its arguments and joins the other layers.

#include <functional>
#include <span>

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name
class App;
}

namespace memroof::cli {

inline constexpr int exit_gate_failed = 1;
inline constexpr int exit_bad_input = 2;

struct Command {
  CLI::App* arguments = nullptr;
  std::function<int()> run;  // returns the exit status
  int failure_status = exit_bad_input;
};

// Each adds its subcommand to the program's arguments.
Command add_analyze(CLI::App& app);
Command add_diff(CLI::App& app);
Command add_export(CLI::App& app);
Command add_record(CLI::App& app, std::span<char*> command_line);
Command add_watch(CLI::App& app);
Command add_shared_sampler(CLI::App& app);
Command add_doctor(CLI::App& app);
Command add_bench(CLI::App& app);
Command add_model(CLI::App& app);
Command add_sim(CLI::App& app);
Command add_explain(CLI::App& app);

}  // namespace memroof::cli
