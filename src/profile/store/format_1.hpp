#pragma once

#include "profile/store/rows.hpp"

namespace memroof::profile::store {

// Format 1 has no table of contents. It packs its large tables as format 2 does, under other names.
Contents contents_of_format_1(const Database& database);

}  // namespace memroof::profile::store
