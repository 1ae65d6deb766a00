#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "profile/profile.hpp"
#include "support/pending_file.hpp"

namespace memroof::record {

// Where a recording goes: the profile, and beside it the folder that holds the raw records until
// the profile is whole. Making that folder claims the name, so two recordings cannot share one.
class Output {
 public:
  // With no path, takes the first free of PROGRAM.memroof, PROGRAM-2.memroof and so on. Throws
  // UserError if the profile could not be written, or would replace one unasked. In the path, %h is
  // the host, %r the rank, %p the launcher's pid and %% a percent sign.
  static Output claim(const std::filesystem::path& pattern, const std::vector<std::string>& command,
                      support::Overwrite overwrite);
  // One that is already claimed.
  Output(std::filesystem::path path, support::Overwrite overwrite)
      : path_(std::move(path)), overwrite_(overwrite) {}

  // Claims the first free of NAME-2.memroof, NAME-3.memroof and so on.
  [[nodiscard]] Output claim_next() const;

  // Claims the name of a profile that was just saved, to add to it.
  static Output claim_again(const std::filesystem::path& saved);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path spool_folder() const;

  // Writes the profile with its devices' measured ceilings, and only then removes the spool folder.
  // One without work replaces no profile, and takes the next free name. Returns where it is.
  [[nodiscard]] std::filesystem::path save(profile::Profile& profile) const;
  void remove_spool_folder() const;

 private:
  [[nodiscard]] bool make_spool_folder() const;

  std::filesystem::path path_;
  support::Overwrite overwrite_;
};

}  // namespace memroof::record
