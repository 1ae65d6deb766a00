#pragma once

// This folder turns a profile into figures, limits and advice. Analysis is its front door. It owns
// the profile, and keeps the costly parts, such as the fit of samples to launches, for every later
// question:
//
//   const Analysis analysis(import::read(path));
//   const Result whole = analysis.report();
//   const Result one = analysis.report({.kernel = "gemm"});
//   for (const auto& [stream, launches] : analysis.group_by(analysis.select({}), stream_of))
//     use(stream, analysis.totals({launches}));

#include <map>
#include <optional>
#include <vector>

#include "analysis/measure/crowding.hpp"
#include "analysis/measure/meters.hpp"
#include "analysis/needs/assignment.hpp"
#include "analysis/result.hpp"
#include "analysis/scope/selection.hpp"
#include "analysis/sites/site_index.hpp"
#include "metrics/catalog.hpp"

namespace memroof::analysis {

// Any member throws support::UserError for options that do not fit the profile, such as a filter
// that selects nothing. One thread at a time may use it.
class Analysis {
 public:
  explicit Analysis(profile::Profile profile, Options options = {},
                    metrics::Catalog catalog = metrics::Catalog::load())
      : profile_(std::move(profile)), options_(std::move(options)), catalog_(std::move(catalog)) {}
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  [[nodiscard]] const profile::Profile& profile() const { return profile_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const metrics::Catalog& catalog() const { return catalog_; }

  // Everything that a report says about the work that passes a filter: by default, the options'.
  [[nodiscard]] Result report() const { return report(options_.filter); }
  [[nodiscard]] Result report(const Filter& filter) const;

  [[nodiscard]] scope::Selection select(const Filter& filter) const {
    return scope::select(profile_, issued(), filter);
  }

  // The selected launches by what `key_of` gives for their row, each group in order of row.
  template <typename KeyOf>
  [[nodiscard]] auto group_by(const scope::Selection& selection, KeyOf key_of) const {
    using Key = decltype(key_of(profile::Id{}));
    // Counting first spares a long run the slack of growing lists.
    std::map<Key, std::size_t> counts;
    for (profile::Id row = 0; row < selection.launches.size(); ++row) {
      if (selection.launches[row]) ++counts[key_of(row)];
    }
    std::map<Key, std::vector<profile::Id>> groups;
    for (const auto& [key, count] : counts) groups[key].reserve(count);
    for (profile::Id row = 0; row < selection.launches.size(); ++row) {
      if (selection.launches[row]) groups[key_of(row)].push_back(row);
    }
    return groups;
  }

  // Of any work, on any devices. Only HBM is measured for a mix of kernels. The rate is over
  // `window_ns` if that is given, and else over the work's own time on its busiest device.
  [[nodiscard]] LaunchTotals totals(scope::WorkView work,
                                    std::optional<double> window_ns = {}) const;

  // These are made on first use, from the whole profile.
  [[nodiscard]] const scope::IssuedWork& issued() const { return made(issued_, profile_); }
  [[nodiscard]] const measure::Crowding& crowding() const { return made(crowding_, profile_); }
  [[nodiscard]] const measure::Meters& meters() const {
    return made(meters_, profile_, options_, catalog_);
  }
  [[nodiscard]] const needs::Assignment& needs() const {
    return made(needs_, profile_, issued(), footprints(), options_.needs.get());
  }
  [[nodiscard]] const footprints::FootprintIndex& footprints() const {
    return made(footprints_, profile_, made(sites_, profile_));
  }
  // Throws UserError if the options group by sites or buffers that the profile lacks.
  [[nodiscard]] const sites::SiteIndex& sites() const;

 private:
  template <typename Part>
  static const Part& made(std::optional<Part>& part, const auto&... from) {
    return part ? *part : part.emplace(from...);
  }

  profile::Profile profile_;
  Options options_;
  metrics::Catalog catalog_;
  mutable std::optional<scope::IssuedWork> issued_;
  mutable std::optional<measure::Crowding> crowding_;
  mutable std::optional<measure::Meters> meters_;
  mutable std::optional<needs::Assignment> needs_;
  mutable std::optional<sites::SiteIndex> sites_;
  mutable std::optional<footprints::FootprintIndex> footprints_;
};

}  // namespace memroof::analysis
