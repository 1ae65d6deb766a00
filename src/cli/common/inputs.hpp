#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "cli/commands.hpp"
#include "import/format.hpp"
#include "profile/profile.hpp"

namespace memroof::cli {

// The arguments INPUT..., --combine and --keep-arguments, which every command that reads profiles
// shares.
struct Inputs {
  std::vector<std::string> paths;
  std::string combine;  // "passes", "ranks", or empty to decide from the files
  bool keep_arguments = false;

  // The object must stay where it is until the arguments have been parsed.
  void add_to(CLI::App& command);

  // Throws UserError. Counters that `wants_counter` refuses may be left out.
  [[nodiscard]] profile::Profile read(const import::CounterFilter& wants_counter = {}) const;

  // Reads them for a report, with the ceilings that `bench` has cached for their GPUs.
  [[nodiscard]] analysis::Analysis analyse(const analysis::Options& options,
                                           const metrics::Catalog& catalog) const;

  // Throws UserError if writing to `output` would replace one of the inputs or `other_files`.
  void refuse_as_output(const std::filesystem::path& output,
                        const std::vector<std::optional<std::string>>& other_files = {}) const;
};

}  // namespace memroof::cli
