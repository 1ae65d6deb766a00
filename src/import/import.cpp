#include "import/import.hpp"

#include <algorithm>
#include <iterator>
#include <new>

#include "import/discovery.hpp"
#include "import/formats/amd/blits.hpp"
#include "import/join/footprints.hpp"
#include "import/timeline/check_trace.hpp"
#include "import/timeline/validate_times.hpp"
#include "profile/store.hpp"
#include "spool/command_line.hpp"
#include "support/error.hpp"

namespace memroof::import {
namespace {

void drop_arguments(profile::Profile& profile) {
  for (auto& run : profile.runs) run.command = spool::program_and_script(run.command);
  for (auto& process : profile.processes)
    process.command = spool::program_and_script(process.command);
}

}  // namespace

profile::Profile read(std::span<const std::filesystem::path> inputs, const Options& options) {
  if (inputs.empty()) throw support::UserError("There is no input. Name a file or a folder.");
  DiscoveredInputs found = discover_inputs(inputs);
  std::vector<Part> parts;
  std::string failed_run;
  const auto summaries = std::ranges::stable_partition(
      found.groups, [](const auto& group) { return !group.format->repeats_others; });
  for (auto group = found.groups.begin(); group != found.groups.end(); ++group) {
    if (group == summaries.begin() && !parts.empty()) break;
    auto& [format, request] = *group;
    request.wants_counter =
        options.wants_counter ? options.wants_counter : [](std::string_view) { return true; };
    try {
      std::ranges::move(format->read(request), std::back_inserter(parts));
    } catch (const NothingMeasured& reason) {
      failed_run = reason.what();
      found.notes.push_back(skipped_file_note(failed_run));
    } catch (const std::bad_alloc&) {
      throw support::UserError(
          request.files.size() == 1 ? request.files.front().path : request.folder,
          "there is not enough memory to read it. Allow more, or record a shorter stretch.");
    }
  }
  if (parts.empty() && !failed_run.empty()) throw support::UserError(failed_run);
  if (const auto skipped = std::ranges::find(found.notes, "file-skipped"_id, &profile::Note::id);
      parts.empty() && skipped != found.notes.end()) {
    throw support::UserError("No input holds a kernel or a copy. " + skipped->text);
  }
  if (parts.empty()) {
    throw support::UserError(found.groups.front().request.files.front().path,
                             "describes a run but holds none of its kernels or copies. Give the "
                             "folder with the run's other files.");
  }
  for (Part& part : parts) {
    timeline::validate_times(part);
    timeline::check_trace(part.profile);
  }
  auto footprint_runs = take_footprint_runs(parts);
  auto profile =
      with_footprints(join(std::move(parts), options.combine), std::move(footprint_runs));
  if (!options.is_one_pass) amd::turn_blits_into_transfers(profile);
  if (!options.keep_arguments) drop_arguments(profile);
  std::ranges::move(found.notes, std::back_inserter(profile.notes));
  return profile;
}

profile::Profile read(const std::filesystem::path& input, const Options& options) {
  return read(std::span(&input, 1), options);
}

bool is_read_from(std::span<const std::filesystem::path> inputs,
                  const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return false;
  const auto is_it = [&](const InputFile& other) {
    return std::filesystem::equivalent(other.path, file, ignored);
  };
  return std::ranges::any_of(
      discover_inputs(inputs).groups, [&](const DiscoveredInputs::Group& group) {
        if (std::ranges::any_of(group.request.files, is_it)) return true;
        // A profile stands alone, but another format may read the companions of a file.
        return std::ranges::any_of(group.request.neighbours(), [&](const InputFile& other) {
          return is_it(other) && !profile::starts_a_profile(other.head) &&
                 group.format->recognises(other);
        });
      });
}

}  // namespace memroof::import
