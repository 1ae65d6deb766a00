#pragma once

// Writes the CSV exchange layout, described in docs/reference/export.md.

#include <filesystem>
#include <vector>

#include "profile/profile.hpp"
#include "support/pending_file.hpp"

namespace memroof::report {

// The files in `folder` that have the layout's names, and that an export there would replace.
std::vector<std::filesystem::path> exchange_files_in(const std::filesystem::path& folder);

// Makes the folder if need be. No file appears until all are written. Throws UserError.
void write_exchange_csv(const profile::Profile& profile, const std::filesystem::path& folder,
                        support::Overwrite overwrite);

}  // namespace memroof::report
