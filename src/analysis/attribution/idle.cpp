#include "analysis/attribution/idle.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace memroof::analysis::attribution {
namespace {

// Time spent at each rate, in bins a factor of two wide.
class RateHistogram {
 public:
  void add(double count, double length_ns) {
    Bin& bin = bins_[count > 0 ? std::ilogb(count / length_ns) : std::numeric_limits<int>::min()];
    bin.count += count;
    bin.time_ns += length_ns;
    time_ns_ += length_ns;
  }

  // The rate that is reached four fifths of the time, if there was any time.
  [[nodiscard]] std::optional<double> steady_rate() const {
    double below_ns = 0;
    for (const auto& [exponent, bin] : bins_) {
      below_ns += bin.time_ns;
      if (5 * below_ns >= time_ns_) return bin.count / bin.time_ns;
    }
    return std::nullopt;
  }

 private:
  struct Bin {
    double count = 0;
    double time_ns = 0;
  };
  std::map<int, Bin> bins_;
  double time_ns_ = 0;
};

}  // namespace

Idle::Idle(const FitInputs& inputs) : samples_(inputs.samples), idle_(samples_->size()) {
  const std::size_t counters = samples_->counters();
  std::vector<RateHistogram> anytime(counters);
  std::vector<RateHistogram> before_work(counters);
  bool work_began = false;
  sweep(inputs, fringe_ns, [&](std::size_t sample, Span span, Nearby nearby) {
    const double length_ns = span.length();
    work_began |= !nearby.empty();
    if (!nearby.empty() || length_ns <= 0) return;
    idle_[sample] = true;
    for (std::size_t counter = 0; counter < counters; ++counter) {
      anytime[counter].add(samples_->count(sample, counter), length_ns);
      if (!work_began) before_work[counter].add(samples_->count(sample, counter), length_ns);
    }
  });
  // One untraced burst can fill most of a busy run's idle time; a quiet start shows it for a burst.
  for (std::size_t counter = 0; counter < counters; ++counter) {
    const double rate = anytime[counter].steady_rate().value_or(0);
    steady_rates_.push_back(std::min(rate, before_work[counter].steady_rate().value_or(rate)));
  }
}

double Idle::rate_in(std::size_t sample, std::size_t counter) const {
  double rate = steady_rates_[counter];
  for (const std::size_t neighbour : {sample - 1, sample + 1}) {
    if (neighbour >= idle_.size() || !idle_[neighbour]) continue;
    rate = std::max(rate, samples_->count(neighbour, counter) / samples_->span(neighbour).length());
  }
  return rate;
}

}  // namespace memroof::analysis::attribution
