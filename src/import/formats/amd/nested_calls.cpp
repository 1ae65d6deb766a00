#include "import/formats/amd/nested_calls.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <tuple>

namespace memroof::import::amd {
namespace {

auto place_of_call(const profile::ApiCall& call) {
  return std::tuple(call.process, call.thread, call.start_ns);
}

// `calls` is in order of place.
const profile::ApiCall* call_around(std::span<const profile::ApiCall> calls,
                                    const profile::ApiCall& inner) {
  const auto after = std::ranges::upper_bound(calls, place_of_call(inner), {}, place_of_call);
  if (after == calls.begin()) return nullptr;
  const profile::ApiCall& outer = *(after - 1);
  const bool encloses = outer.process == inner.process && outer.thread == inner.thread &&
                        outer.end_ns >= inner.end_ns;
  return encloses ? &outer : nullptr;
}

}  // namespace

void fold_hsa_calls(profile::Profile& profile) {
  auto& calls = profile.api_calls;
  const auto is_hsa = [&](const profile::ApiCall& call) {
    return profile.names[call.name].starts_with("hsa_");
  };
  if (std::ranges::all_of(calls, is_hsa) || std::ranges::none_of(calls, is_hsa)) return;

  const auto hsa_calls = std::ranges::stable_partition(calls, std::not_fn(is_hsa));
  const std::span<profile::ApiCall> hip_calls(calls.begin(), hsa_calls.begin());
  std::ranges::sort(hip_calls, {}, place_of_call);
  std::map<std::pair<profile::Id, std::uint64_t>, std::uint64_t> outer_correlation;
  for (const profile::ApiCall& inner : hsa_calls) {
    const auto* outer = call_around(hip_calls, inner);
    if (outer != nullptr && inner.correlation != 0) {
      outer_correlation[{inner.process, inner.correlation}] = outer->correlation;
    }
  }
  const auto hand_over = [&](profile::Work& work) {
    const auto found = outer_correlation.find({work.process, work.correlation});
    if (found != outer_correlation.end()) work.correlation = found->second;
  };
  std::ranges::for_each(profile.launches, hand_over);
  std::ranges::for_each(profile.transfers, hand_over);
  calls.erase(hsa_calls.begin(), hsa_calls.end());
}

}  // namespace memroof::import::amd
