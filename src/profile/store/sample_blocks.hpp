#pragma once

// Samples, packed and compressed in blocks (see docs/reference/profile-format.md).

#include <vector>

#include "profile/profile.hpp"
#include "support/sqlite.hpp"

namespace memroof::profile::store {

void write_sample_series(const support::sqlite::Database& database,
                         const std::vector<SampleSeries>& all);

// The profile's devices must have been read.
void read_sample_series(const support::sqlite::Database& database, Profile& profile);

}  // namespace memroof::profile::store
