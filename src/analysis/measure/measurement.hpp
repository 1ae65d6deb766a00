#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/traffic.hpp"
#include "metrics/ids.hpp"
#include "metrics/readings.hpp"

namespace memroof::analysis::measure {

inline constexpr std::string_view no_times = "the input has no usable times for this work";
inline constexpr std::string_view no_ceiling = "no ceiling was measured; run 'memroof bench'";

struct LevelMetrics {
  std::string_view read;
  std::string_view write;
  std::string_view total;
};

inline constexpr PerLevel<LevelMetrics> level_metrics{{{
    {metrics::id::lds_read_bytes, metrics::id::lds_write_bytes, metrics::id::lds_bytes},
    {metrics::id::l1_read_bytes, metrics::id::l1_write_bytes, metrics::id::l1_bytes},
    {metrics::id::l2_read_bytes, metrics::id::l2_write_bytes, metrics::id::l2_bytes},
    {metrics::id::hbm_read_bytes, metrics::id::hbm_write_bytes, metrics::id::hbm_bytes},
}}};

// The byte totals in some readings, without rates.
Known<Traffic> level_in(const metrics::Readings& readings, Level level);

// Adds a sentence to the note, unless it is there.
void add_note(Traffic& traffic, std::string_view sentence);

// Adds another set of work's totals. A part that either lacks is unknown in the sum.
void add_totals(Traffic& sum, const Traffic& more);

// Every metric of one set of launches: counted if it was, else sampled.
class Evidence {
 public:
  explicit Evidence(metrics::Readings counted) : counted_(std::move(counted)) {}
  // `highest` has every sampled counter at the upper end of its error bar.
  Evidence(metrics::Readings counted, metrics::Readings sampled, metrics::Readings highest,
           Method sampled_by)
      : counted_(std::move(counted)),
        sampled_(std::move(sampled)),
        highest_(std::move(highest)),
        sampled_by_(sampled_by) {}

  // For a known metric that grows with its counters. Zero if it was counted.
  [[nodiscard]] double error(std::string_view id) const {
    return method(id) == Method::counted ? 0 : highest_->value(id).value_or(0) - *value(id);
  }

  [[nodiscard]] std::optional<double> value(std::string_view id) const {
    return holder_of(id).value(id);
  }
  [[nodiscard]] Known<double> known(std::string_view id) const {
    if (const auto found = value(id)) return *found;
    return Unknown(get(id).unknown);
  }
  [[nodiscard]] metrics::Reading get(std::string_view id) const { return holder_of(id).get(id); }
  [[nodiscard]] std::optional<devices::Peak> peak(std::string_view id) const {
    return holder_of(id).peak(id);
  }
  [[nodiscard]] Method method(std::string_view id) const {
    return &holder_of(id) == &counted_ ? Method::counted : sampled_by_;
  }
  // The readings that views of the whole chip are drawn from.
  [[nodiscard]] const metrics::Readings& main() const {
    return counted_.counted() || !sampled_ ? counted_ : *sampled_;
  }

 private:
  [[nodiscard]] const metrics::Readings& holder_of(std::string_view id) const {
    return sampled_ && !counted_.value(id) && sampled_->value(id) ? *sampled_ : counted_;
  }

  metrics::Readings counted_;
  std::optional<metrics::Readings> sampled_;
  std::optional<metrics::Readings> highest_;
  Method sampled_by_ = Method::sampled;
};

struct Measurement {
  PerLevel<Known<Traffic>> levels;
  Evidence evidence;
  std::string why_uncounted;  // set where other launches were counted, and cannot stand for these
};

}  // namespace memroof::analysis::measure
