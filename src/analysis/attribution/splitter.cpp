#include "analysis/attribution/splitter.hpp"

#include <algorithm>

namespace memroof::analysis::attribution {
namespace {

// Of the highest plausible rate. It gives counts that nothing predicts to the work that was there.
constexpr double least_expected_rate = 2e-4;

// A copy over a link is too slow to hold a kernel back, and does not count.
double concurrency_in(const FitInputs& inputs, Nearby nearby, Span span, double busy) {
  double summed_ns = 0;
  for (const Activity& activity : nearby) {
    if (!inputs.classes[activity.group].link_rate) summed_ns += activity.working().overlap(span);
  }
  return busy > 0 ? std::clamp((summed_ns - busy) / busy, 0.0, 1.0) : 0;
}

}  // namespace

Splitter::Splitter(const FitInputs& inputs, const Idle& idle, const Model& model,
                   const std::vector<Fit>& fits)
    : inputs_(&inputs), idle_(&idle), model_(&model), fits_(&fits), leftovers_(fits.size()) {}

void Splitter::split(std::size_t sample, Span span, Nearby nearby) {
  busy_ns_ = busy_ns(nearby, span);
  idle_ns_ = std::max(0.0, span.length() - busy_ns_);
  concurrency_ = nearby.size() > 1 ? concurrency_in(*inputs_, nearby, span, busy_ns_) : 0;
  predict(span, nearby);
  for (std::size_t counter = 0; counter < fits_->size(); ++counter) settle(sample, counter);
}

void Splitter::predict(Span span, Nearby nearby) {
  const std::vector<Fit>& fits = *fits_;
  parts_.resize(nearby.size() * fits.size());
  Part* parts = parts_.data();
  for (const Activity& activity : nearby) {
    const double near_ns = activity.span().widened(fringe_ns).overlap(span);
    const double contended_ns = concurrency_ * activity.working().overlap(span);
    for (std::size_t counter = 0; counter < fits.size(); ++counter) {
      const Fit& fit = fits[counter];
      parts[counter] = {least_expected_rate * fit.beliefs[activity.group].highest * near_ns,
                        fit.contention[activity.group] * contended_ns};
    }
    model_->for_each_segment(activity, span, [&](Index parameter, double time_ns) {
      for (std::size_t counter = 0; counter < fits.size(); ++counter) {
        parts[counter].count += fits[counter].rates[parameter] * time_ns;
        parts[counter].variance += fits[counter].scatter[parameter] * time_ns;
      }
    });
    parts += fits.size();
  }
}

void Splitter::settle(std::size_t sample, std::size_t counter) {
  const std::size_t stride = fits_->size();
  const double count = inputs_->samples->count(sample, counter);
  Part sum;
  for (std::size_t at = counter; at < parts_.size(); at += stride) {
    sum.count += parts_[at].count;
    sum.variance += parts_[at].variance;
  }
  leftovers_[counter] = {count, 0};
  if (sum.count <= 0) return;

  const double idle_count = idle_ns_ > 0 ? idle_->rate_in(sample, counter) * idle_ns_ : 0;
  double attributed = count * (sum.count / (sum.count + idle_count));
  const std::optional<double> peak = inputs_->peak_rates[counter];
  const bool impossible = peak && idle_ns_ > 0 && attributed > *peak * (busy_ns_ + (2 * fringe_ns));
  if (impossible) attributed = *peak * busy_ns_;

  // Nothing says when within the sample the idle count fell, so it is as doubtful as it is large.
  const double idle_variance = std::min(idle_count * idle_count, count * count) / 4;
  leftovers_[counter] = {count - attributed,
                         impossible ? attributed * attributed / 4 : idle_variance};
  for (std::size_t at = counter; at < parts_.size(); at += stride) {
    Part& part = parts_[at];
    // A launch's own deviation goes astray unless it has the whole sample, and it takes its share
    // of the deviations of all others.
    const double weight = part.count / (sum.count + idle_count);
    const double others = std::max(0.0, sum.variance - part.variance) + idle_variance;
    const double variance =
        ((1 - weight) * (1 - weight) * part.variance) + (weight * weight * others);
    part.count *= attributed / sum.count;
    // Untraced work is in a sample that the traced work cannot have filled, and may own all of it.
    part.variance =
        (impossible ? part.count * part.count : std::min(4 * variance, count * count)) / 4;
  }
}

}  // namespace memroof::analysis::attribution
