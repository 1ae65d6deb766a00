#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "analysis/result.hpp"

namespace memroof::analysis {

// Finds the entry of Result::kernels that a selected launch went into.
class KernelIndex {
 public:
  // Keeps references to both.
  KernelIndex(const profile::Profile& profile, const std::vector<KernelResult>& kernels)
      : profile_(&profile) {
    for (const auto& kernel : kernels) by_name_[{kernel.name, kernel.device}] = kernel.id;
  }

  profile::Id of(const profile::Launch& launch) {
    const auto [known, is_new] = by_id_.try_emplace({launch.kernel, launch.device});
    if (is_new) known->second = by_name_.at({profile_->kernels[launch.kernel].name, launch.device});
    return known->second;
  }

 private:
  const profile::Profile* profile_;
  std::map<std::pair<std::string_view, profile::Id>, profile::Id> by_name_;
  // It spares a comparison of long names for each launch.
  std::map<std::pair<profile::Id, profile::Id>, profile::Id> by_id_;
};

}  // namespace memroof::analysis
