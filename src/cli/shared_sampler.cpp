#include <CLI/CLI.hpp>
#include <unistd.h>

#include "cli/commands.hpp"
#include "record/shared_sampler/protocol.hpp"
#include "record/shared_sampler/server.hpp"

namespace memroof::cli {

// Not for users: `record` starts it, with a listening socket as its standard input.
Command add_shared_sampler(CLI::App& app) {
  return {app.add_subcommand(record::shared_sampler::subcommand)->group(""), [] {
            record::shared_sampler::serve(STDIN_FILENO);
            return 0;
          }};
}

}  // namespace memroof::cli
