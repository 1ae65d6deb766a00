#include "analysis/measure/traffic_sum.hpp"

namespace memroof::analysis::measure {

void TrafficSum::add(MixedTraffic part, std::size_t launches, double time_ns) {
  launches_ += static_cast<double>(launches);
  // Parts of which only one direction was counted would take the other from the sum of whole ones.
  if (part.hbm && sum_ && part.hbm->bytes.has_value() != sum_->bytes.has_value()) {
    partial_ = true;
    if (!part.hbm->bytes) return;
    sum_ = Unknown(sum_->bytes.why());
    covered_launches_ = included_ns_ = 0;
  }
  partial_ = partial_ || !part.hbm || part.partial_ns;
  if (!part.hbm) {
    if (!sum_) sum_ = part.hbm;
    return;
  }
  covered_launches_ += part.hbm->coverage_pct / 100 * static_cast<double>(launches);
  included_ns_ += part.partial_ns.value_or(time_ns);
  if (sum_) {
    add_totals(*sum_, *part.hbm);
  } else {
    sum_ = part.hbm;
  }
}

MixedTraffic TrafficSum::total() const {
  MixedTraffic mixed{sum_};
  if (!mixed.hbm) return mixed;
  mixed.hbm->coverage_pct = 100 * covered_launches_ / launches_;
  if (!partial_) return mixed;
  mixed.partial_ns = included_ns_;
  add_note(*mixed.hbm,
           "Kernels and sizes of work that were never counted or sampled are left out of both the "
           "bytes and the time.");
  return mixed;
}

}  // namespace memroof::analysis::measure
