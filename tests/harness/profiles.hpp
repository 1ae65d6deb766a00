#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace memroof::harness {

// A small profile with a distinct value in every field. The stored fixtures were made from it.
profile::Profile profile_with_every_field();

// The same, with maps and the tables that a file of format 1 may lack.
profile::Profile profile_with_optional_tables();

// Every field as text, a row a line, for comparing profiles.
std::string dump(const profile::Profile& profile);

std::vector<std::string> note_ids(const profile::Profile& profile);

template <typename Predicate>
std::vector<profile::Id> launches_where(const profile::Profile& profile, Predicate wanted) {
  std::vector<profile::Id> ids;
  for (profile::Id id = 0; id < profile.launches.size(); ++id) {
    if (wanted(profile.launches[id])) ids.push_back(id);
  }
  return ids;
}

// Those of every kernel whose name contains `part`.
std::vector<profile::Id> launches_named(const profile::Profile& profile, std::string_view part);

}  // namespace memroof::harness
