#pragma once

#include <optional>
#include <string>

#include "analysis/options.hpp"
#include "cli/commands.hpp"

namespace memroof::cli {

// The options that select launches, and say how to add them up.
struct FilterArguments {
  analysis::Filter untimed;
  std::optional<std::string> from;
  std::optional<std::string> to;
  analysis::Grouping by = analysis::Grouping::kernel;

  // The object must stay where it is until the arguments have been parsed.
  void add_to(CLI::App& command);

  // With the texts of --device (or none) and --peak-bandwidth. Throws UserError on any bad value.
  [[nodiscard]] analysis::Options options(const std::string& device,
                                          const std::optional<std::string>& peak_bandwidth) const;
};

}  // namespace memroof::cli
