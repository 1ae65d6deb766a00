#include "cli/common/inputs.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>

#include "import/ceilings.hpp"
#include "import/import.hpp"
#include "support/error.hpp"
#include "support/out_of_memory.hpp"

namespace memroof::cli {

void Inputs::add_to(CLI::App& command) {
  command.add_option("INPUT", paths, "Profiles, profiler output files, or folders of them")
      ->type_name("")
      ->required();
  command
      .add_option("--combine", combine,
                  "Take several inputs as reruns of one program (passes), or as work that adds up "
                  "(ranks)")
      ->transform(CLI::IsMember({"passes", "ranks"}, CLI::ignore_case));
  command.add_flag("--keep-arguments", keep_arguments,
                   "Keep the arguments of recorded commands, which may hold tokens");
}

profile::Profile Inputs::read(const import::CounterFilter& wants_counter) const {
  import::Options options{.wants_counter = wants_counter, .keep_arguments = keep_arguments};
  if (combine == "passes") options.combine = import::Combine::passes;
  if (combine == "ranks") options.combine = import::Combine::ranks;
  std::set_new_handler(nullptr);  // The readers can name the file that does not fit.
  auto profile =
      import::read(std::vector<std::filesystem::path>(paths.begin(), paths.end()), options);
  support::exit_if_memory_runs_out(exit_bad_input);
  return profile;
}

analysis::Analysis Inputs::analyse(const analysis::Options& options,
                                   const metrics::Catalog& catalog) const {
  auto profile = read([&](std::string_view counter) { return catalog.uses_counter(counter); });
  // `memroof bench` may have measured a GPU since it was recorded.
  for (auto& device : profile.devices) {
    const auto fault = options.ceilings ? std::nullopt : import::add_cached_ceilings(device);
    if (fault) profile.notes.push_back({"ceilings-unreadable"_id, *fault});
  }
  return analysis::Analysis(std::move(profile), options, catalog);
}

void Inputs::refuse_as_output(const std::filesystem::path& output,
                              const std::vector<std::optional<std::string>>& other_files) const {
  const auto is_output = [&](const std::optional<std::string>& file) {
    std::error_code absent;
    return file && std::filesystem::equivalent(*file, output, absent);
  };
  const std::vector<std::filesystem::path> inputs(paths.begin(), paths.end());
  if (std::ranges::any_of(other_files, is_output) ||
      (!inputs.empty() && import::is_read_from(inputs, output))) {
    throw support::UserError(output, "is one of the inputs. Choose another name for the output.");
  }
}

}  // namespace memroof::cli
