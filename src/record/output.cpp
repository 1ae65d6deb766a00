#include "record/output.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "import/ceilings.hpp"
#include "profile/store.hpp"
#include "record/launcher/child.hpp"
#include "spool/folder.hpp"
#include "spool/rank.hpp"
#include "support/error.hpp"
#include "support/messages.hpp"
#include "support/text_file.hpp"

namespace memroof::record {
namespace {

std::string with_placeholders_filled(const std::string& pattern) {
  utsname system{};
  uname(&system);
  const std::map<char, std::string> values{{'h', system.nodename},
                                           {'r', std::to_string(spool::own_rank().value_or(0))},
                                           {'p', std::to_string(getpid())},
                                           {'%', "%"}};
  std::string name;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool is_placeholder = pattern[at] == '%' && values.contains(pattern[at + 1]);
    name += is_placeholder ? values.at(pattern[++at]) : std::string(1, pattern[at]);
  }
  return name;
}

// The program itself, or a file that it is given, such as its script.
void refuse_if_it_runs(const std::filesystem::path& output, std::vector<std::string> command) {
  command.front() = find_program(command.front());
  const auto is_output = [&](const std::string& word) {
    std::error_code absent;
    return std::filesystem::equivalent(word, output, absent);
  };
  if (std::ranges::none_of(command, is_output) ||
      profile::starts_a_profile(support::head_of(output)))
    return;
  throw support::UserError(output, "is part of the command to run. Choose another name with -o.");
}

}  // namespace

Output Output::claim(const std::filesystem::path& pattern, const std::vector<std::string>& command,
                     support::Overwrite overwrite) {
  if (pattern.empty()) {
    const std::string stem = std::filesystem::path(command.front()).filename();
    const std::string rank =
        spool::is_one_of_several_ranks() ? with_placeholders_filled("-%h-%r") : "";
    Output output(stem + rank + ".memroof", overwrite);
    const bool free = !std::filesystem::exists(output.path_) && output.make_spool_folder();
    return free ? output : output.claim_next();
  }
  const std::filesystem::path path = with_placeholders_filled(pattern);
  refuse_if_it_runs(path, command);
  Output output(path, overwrite);
  const support::PendingFile trial(path, overwrite);
  if (!output.make_spool_folder()) {
    throw support::UserError(
        output.spool_folder(),
        "holds a recording that is still running or was killed. Keep it with "
        "'memroof export FOLDER --format profile -o FILE' and remove it, or choose "
        "another name with -o. Ranks need a name each, as in -o run-%h-%r.memroof.");
  }
  return output;
}

Output Output::claim_next() const {
  for (int number = 2;; ++number) {
    const auto name =
        fmt::format("{}-{}{}", path_.stem().string(), number, path_.extension().string());
    Output output(path_.parent_path() / name, support::Overwrite::refuse);
    if (!std::filesystem::exists(output.path_) && output.make_spool_folder()) return output;
  }
}

Output Output::claim_again(const std::filesystem::path& saved) {
  Output output(saved, support::Overwrite::replace);
  if (!output.make_spool_folder())
    throw support::UserError(saved, "is being recorded by another memroof.");
  return output;
}

std::filesystem::path Output::spool_folder() const { return path_.string() + spool::extension; }

bool Output::make_spool_folder() const {
  std::error_code error;
  const bool made = std::filesystem::create_directory(spool_folder(), error);
  if (error && error != std::errc::file_exists) {
    throw support::UserError(
        path_,
        fmt::format("cannot be written: {}. Choose another place with -o.", error.message()));
  }
  return made;
}

std::filesystem::path Output::save(profile::Profile& profile) const {
  if (overwrite_ == support::Overwrite::replace && profile.launches.empty() &&
      profile.transfers.empty() && profile::starts_a_profile(support::head_of(path_))) {
    support::tell(fmt::format("{} is kept, because this run recorded no work.", path_.string()));
    const auto other_path = claim_next().save(profile);
    remove_spool_folder();
    return other_path;
  }
  for (auto& device : profile.devices) {
    if (const auto fault = import::add_cached_ceilings(device)) support::tell(*fault);
  }
  // Made inside the spool folder, so that a kill meanwhile leaves no large, hidden file elsewhere.
  const auto draft = spool_folder() / ".profile";
  profile::save(profile, draft, support::Overwrite::replace);
  support::PendingFile file(path_, overwrite_);
  std::filesystem::rename(draft, file.temporary());
  file.commit();
  remove_spool_folder();
  return path_;
}

void Output::remove_spool_folder() const {
  std::error_code error;
  std::filesystem::remove_all(spool_folder(), error);
  // A process that outlives the program may just have made its file.
  if (error) std::filesystem::remove_all(spool_folder(), error);
}

}  // namespace memroof::record
