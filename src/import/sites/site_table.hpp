#pragma once

// This folder gives launches their sites: it resolves native addresses, and carries the sites that
// were learned in a few steps over to all the others.

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "profile/builder.hpp"

namespace memroof::import::sites {

// Adds frames and sites to a profile, storing each distinct one once.
class SiteTable {
 public:
  explicit SiteTable(profile::Builder& builder) : builder_(&builder) {}

  profile::Id frame(profile::Id caller, std::string_view file, std::uint32_t line,
                    std::string_view function);
  profile::Id site(const profile::Site& site);
  profile::Id name_or_none(std::string_view text) {
    return text.empty() ? profile::no_id : builder_->name(text);
  }

  [[nodiscard]] profile::Id inputs_of(profile::Id site) const {
    return site == profile::no_id ? site : profile::Id(builder_->profile.sites[site].inputs);
  }
  profile::Id without_inputs(profile::Id site);
  // What two sites agree on, with the innermost frames that they share. no_id if that is nothing.
  profile::Id common(profile::Id one, profile::Id other);

 private:
  profile::Id frame(const profile::Frame& frame);
  profile::Id common_stack(profile::Id one, profile::Id other);

  profile::Builder* builder_;
  std::map<std::array<std::uint32_t, 4>, profile::Id> frames_;
  std::map<std::array<std::uint32_t, 8>, profile::Id> sites_;
  std::map<std::pair<profile::Id, profile::Id>, profile::Id> common_;
  std::vector<profile::Id> without_inputs_;
};

}  // namespace memroof::import::sites
