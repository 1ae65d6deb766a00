#pragma once

#include "analysis/options.hpp"
#include "analysis/result.hpp"
#include "metrics/catalog.hpp"
#include "profile/profile.hpp"

namespace memroof::analysis {

// Everything that a report says about a profile. Throws support::UserError for options that do not
// fit it, such as a filter that selects nothing.
Result analyze(const profile::Profile& profile, const Options& options = {});
Result analyze(const profile::Profile& profile, const Options& options,
               const metrics::Catalog& catalog);

}  // namespace memroof::analysis
