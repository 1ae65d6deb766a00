#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cupti/counter_set.hpp"

namespace memroof::guest {

// Counts single launches on one device. CUPTI runs the kernel once for each pass, restoring the
// memory that it wrote in between. Every call can throw cupti::Error.
class RangeProfiler {
 public:
  RangeProfiler(CUcontext context, std::size_t device, const std::vector<std::string>& counters);

  [[nodiscard]] cupti::CounterSet& counters() { return counters_; }

  // The launch to be counted goes between these two calls. The counts are empty if it did not run.
  void begin(CUcontext context);
  std::span<const double> end();

 private:
  struct Disable {
    void operator()(CUpti_RangeProfiler_Object* profiler) const;
  };
  using Session = std::unique_ptr<CUpti_RangeProfiler_Object, Disable>;

  void clear_image(const Session& session);

  cupti::CounterSet counters_;
  std::vector<std::uint8_t> image_;
  Session session_;
};

}  // namespace memroof::guest
