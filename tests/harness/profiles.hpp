#pragma once

#include <string>
#include <vector>

#include "harness/user_error.hpp"
#include "profile/profile.hpp"

namespace memroof::harness {

// A small profile with a distinct value in every field. The stored fixtures were made from it.
profile::Profile profile_with_every_field();

// The same, with maps and the tables that a file of format 1 may lack.
profile::Profile profile_with_optional_tables();

// Every field as text, a row a line, for comparing profiles.
std::string dump(const profile::Profile& profile);

std::vector<std::string> note_ids(const profile::Profile& profile);

}  // namespace memroof::harness
