// Takes the place of cupti_counters.cpp in a build without the CUDA toolkit.

#include "record/nvidia/counters.hpp"

namespace memroof::record::nvidia {
namespace {

constexpr const char* built_without_cupti =
    "this memroof was built without CUPTI. Install the CUDA toolkit and build again.";

}  // namespace

std::unique_ptr<CounterSource> start_pm_sampling(const std::filesystem::path&, const Gpu&,
                                                 const SamplingPlan&) {
  throw CountersRefused(built_without_cupti);
}

void require_counter_access(const std::filesystem::path&, const Gpu&) {
  throw CountersRefused(built_without_cupti);
}

}  // namespace memroof::record::nvidia
