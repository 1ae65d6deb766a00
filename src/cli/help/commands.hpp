#pragma once

// The commands that describe the command line itself.

#include "cli/commands.hpp"

namespace memroof::cli {

Command add_completion(CLI::App& app);
Command add_manual(CLI::App& app);
Command add_reference(CLI::App& app);       // for scripts/generate
Command add_complete_words(CLI::App& app);  // hidden: the shells' scripts call it

}  // namespace memroof::cli
