#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/measure/coarse_series.hpp"
#include "analysis/measure/measurement.hpp"
#include "analysis/measure/sampled_series.hpp"
#include "analysis/options.hpp"
#include "analysis/scope/work_set.hpp"
#include "devices/ceilings.hpp"
#include "devices/hardware.hpp"
#include "metrics/evaluator.hpp"

namespace memroof::analysis::measure {

// A series, and what it gives some work or some stretch of time.
struct Sampled {
  const SampledSeries* series = nullptr;
  Estimates estimates;
};

// Those of the options, or else the device's own.
std::optional<devices::Ceilings> ceilings_for(const profile::Device& device,
                                              const Options& options);

// Measures work on one device, from counters per launch or from samples.
class DeviceMeter {
 public:
  // Keeps a reference to the profile. `work` is the device's entry of scope::work_by_device, and
  // `other` the meter of another device, or null.
  DeviceMeter(const profile::Profile& profile, profile::Id device, scope::WorkView work,
              const Options& options, const metrics::Catalog& catalog, const DeviceMeter* other);

  [[nodiscard]] const devices::Hardware& hardware() const { return hardware_; }
  [[nodiscard]] const std::optional<devices::Ceilings>& ceilings() const { return ceilings_; }
  [[nodiscard]] const metrics::Evaluator& evaluator() const { return evaluator_; }
  [[nodiscard]] const std::vector<SampledSeries>& series() const { return series_; }
  // The samples of NVML's GPM, which are not among series().
  [[nodiscard]] const std::vector<CoarseSeries>& coarse_series() const { return coarse_series_; }

  // Byte totals at every level, for launches of one kernel.
  [[nodiscard]] Measurement measure(std::span<const profile::Id> launches,
                                    std::optional<double> time_ns) const;

  // The whole device's, in those times. Nothing if no sample covers them.
  [[nodiscard]] std::optional<Measurement> measure(const std::vector<Interval>& times) const;

  // Why the counted launches say nothing of these, or empty if there is no special reason.
  [[nodiscard]] std::string why_uncounted(std::span<const profile::Id> launches) const;

  // One level's totals in readings of this device's counter tables.
  [[nodiscard]] Known<Traffic> counted(const metrics::Readings& readings, Level level) const;

  // From the series that covers most of the work or the time. Nothing if none covers any.
  [[nodiscard]] std::optional<Sampled> sample(scope::WorkView work) const;
  [[nodiscard]] std::optional<Sampled> sample(std::int64_t from_ns, std::int64_t to_ns) const;

 private:
  void set_aside_impossible_ceilings();
  static void add_samples(const Sampled& sampled, std::optional<double> time_ns,
                          std::span<const Interval> times, Measurement& measurement);

  const profile::Profile* profile_;
  devices::Hardware hardware_;
  std::optional<devices::Ceilings> ceilings_;
  metrics::Evaluator evaluator_;
  std::vector<SampledSeries> series_;
  std::vector<CoarseSeries> coarse_series_;
  bool replays_ = false;
};

}  // namespace memroof::analysis::measure
