#pragma once

#include <vector>

#include "analysis/attribution/fit.hpp"

namespace memroof::analysis::attribution {

// Divides a sample's real counts among the activities in it, in the proportions that the fitted
// rates predict. So the fit decides only shares: no count is made up or lost, and a sample that
// holds a single launch goes to it whatever the fit says.
class Splitter {
 public:
  // `fits` is by counter; their rates and scatter must be those of `model`.
  Splitter(const FitInputs& inputs, const Idle& idle, const Model& model,
           const std::vector<Fit>& fits);

  void split(std::size_t sample, Span span, Nearby nearby);

  // Results of the last split. `member` is a position in `nearby`.
  [[nodiscard]] double share(std::size_t member, std::size_t counter) const {
    return parts_[(member * fits_->size()) + counter].count;
  }
  // The variance of that share, from the scatter of this launch and of the others in the sample.
  [[nodiscard]] double variance(std::size_t member, std::size_t counter) const {
    return parts_[(member * fits_->size()) + counter].variance;
  }
  [[nodiscard]] double leftover(std::size_t counter) const { return leftovers_[counter].count; }
  [[nodiscard]] double leftover_variance(std::size_t counter) const {
    return leftovers_[counter].variance;
  }
  // From 0, if the sample's work ran one after another, to 1, if two or more ran throughout.
  [[nodiscard]] double concurrency() const { return concurrency_; }

 private:
  struct Part {
    double count = 0;
    double variance = 0;
  };

  void predict(Span span, Nearby nearby);
  void settle(std::size_t sample, std::size_t counter);

  const FitInputs* inputs_;
  const Idle* idle_;
  const Model* model_;
  const std::vector<Fit>* fits_;
  std::vector<Part> parts_;
  std::vector<Part> leftovers_;
  double busy_ns_ = 0;
  double idle_ns_ = 0;
  double concurrency_ = 0;
};

}  // namespace memroof::analysis::attribution
