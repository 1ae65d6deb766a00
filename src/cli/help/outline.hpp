#pragma once

// The command line as plain data, read from its CLI11 definition. The manual page and the shells'
// completion are both made from it, so neither can drift from what the program accepts.

#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace memroof::cli::help {

struct Parameter {
  std::vector<std::string> names;  // "-o" and "--output"; none for an operand
  std::string value;               // "FILE", or an operand's name; empty for a flag
  std::vector<std::string> choices;
  std::string default_value;
  std::string description;
  std::string group;
  bool required = false;
  bool repeats = false;
  bool comma_separated = false;
};

// What is hidden from --help is left out.
struct Outline {
  std::string name;  // "gemm"
  std::string path;  // "memroof bench gemm"
  std::string description;
  std::string notes;
  std::vector<Parameter> options;
  std::vector<Parameter> operands;
  bool operands_are_a_program = false;
  bool needs_subcommand = false;
  std::vector<Outline> subcommands;
};

Outline outline_of(const CLI::App& command);

// Ends the --help of every command with its examples.
void show_examples_in_help(CLI::App& command);

}  // namespace memroof::cli::help
