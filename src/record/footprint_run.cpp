#include "record/footprint_run.hpp"

#include <fmt/format.h>

#include <array>

#include "import/import.hpp"
#include "record/nvidia/recorder.hpp"
#include "support/messages.hpp"

namespace memroof::record {

profile::Profile add_footprint_run(const std::filesystem::path& saved, Options options) {
  options.mode = Mode::footprint;
  options.counters = Counters::automatic;
  options.runs_again = false;
  const Output output = Output::claim_again(saved);
  try {
    const int status = nvidia::make_recorder(options)->run(output.spool_folder()).status;
    if (status != 0)
      support::tell(fmt::format(
          "The second run ended with status {}, so footprints may be missing.", status));
    auto profile = import::read(std::array{saved, output.spool_folder()},
                                {.keep_arguments = options.keep_arguments});
    // The folder beside the profile is the second run's own.
    std::erase_if(profile.notes, [](const auto& note) { return note.id == "newer-recording"_id; });
    support::tell(fmt::format("Added {} footprints to {}.", profile.footprints.size(),
                              output.save(profile).string()));
    return profile;
  } catch (const std::exception&) {
    output.remove_spool_folder();
    throw;
  }
}

}  // namespace memroof::record
