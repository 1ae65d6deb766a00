#pragma once

// The .memroof file: one SQLite database, described in docs/reference/profile-format.md.

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "profile/profile.hpp"
#include "support/pending_file.hpp"
#include "support/sqlite.hpp"

namespace memroof::profile {

inline constexpr std::int32_t store_application_id = 0x4d524f46;  // "MROF"
inline constexpr std::int32_t store_format = 2;

// Whether a file that begins with these bytes is a profile, of any format.
bool starts_a_profile(std::string_view head);

// Each throws UserError. Every id in a loaded profile is in range.
void save(const Profile& profile, const std::filesystem::path& path, support::Overwrite overwrite);
void save(const Profile& profile, support::PendingFile& file);  // and commits it
Profile load(const std::filesystem::path& path);
Profile load(const support::sqlite::Database& database);

}  // namespace memroof::profile
