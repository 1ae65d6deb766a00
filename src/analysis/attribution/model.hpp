#pragma once

// A kernel's traffic is not flat: it takes a microsecond or two to start, and dies away as the last
// blocks finish. So each class is cut into segments, short at both ends, with one rate each:
//
//   rate        ___________________________
//            __|    |                 |    |____
//         __|  |    |                 |    |    |__
//   us   0  1  2.5  5                -10  -5  -2.5
//
// The rates are the model's parameters, and a sample's expected count is linear in them.

#include <algorithm>
#include <vector>

#include "analysis/attribution/fit_inputs.hpp"
#include "analysis/attribution/rows.hpp"
#include "analysis/attribution/solver.hpp"

namespace memroof::analysis::attribution {

// The choices that the data cannot settle. The error bar comes from varying them.
struct Variant {
  bool ramps = true;      // otherwise one flat rate for each class
  double ramp_scale = 1;  // stretches the segments at both ends
  double shift_ns = 0;    // added to the times of all work

  double borrowed_ramps =
      1;                    // scales the empty ends assumed for classes with no ramps of their own
  double same_bytes = 0.8;  // 1: a slower launch moves the same bytes; 0: it keeps the same rate
};

class Model {
 public:
  // The parameters of one class: one for each segment, then one for waiting, if the class waits.
  struct Layout {
    Index first = 0;
    std::vector<double> cuts;  // ends of the segments, as shares of the working time; the last is 1
    std::vector<double>
        usual;  // each segment's rate in a typical kernel, as a share of its full rate
    double empty_head_ns = 0;
    double empty_tail_ns = 0;
    double mean_ns = 0;
    double same_bytes = 0;

    [[nodiscard]] Index waiting() const { return first + static_cast<Index>(cuts.size()); }
  };

  Model(const FitInputs& inputs, const Variant& variant);

  [[nodiscard]] Index parameters() const { return parameters_; }
  [[nodiscard]] const std::vector<Layout>& layouts() const { return layouts_; }

  // Calls add(parameter, nanoseconds) for each segment of the activity that lies in the span.
  template <typename Add>
  void for_each_segment(const Activity& activity, Span span, Add add) const {
    const Layout& layout = layouts_[activity.group];
    Span working = activity.working();
    span = span.moved(-shift_ns_);
    if (const double waited = span.overlap({activity.start, working.start}); waited > 0) {
      add(layout.waiting(), waited);
    }
    const double pace = 1 + (layout.same_bytes * ((layout.mean_ns / working.length()) - 1));
    working = {working.start + std::min(layout.empty_head_ns, working.length() / 4),
               working.end - std::min(layout.empty_tail_ns, working.length() / 4)};
    const double length = working.length();
    span = span.clipped(working);
    for (Index segment = 0; segment < layout.cuts.size() && span.start < span.end; ++segment) {
      const double cut = std::min(span.end, working.start + (layout.cuts[segment] * length));
      if (cut <= span.start) continue;
      add(layout.first + segment, pace * (cut - span.start));
      span.start = cut;
    }
  }

  // One matrix row for each of `rows`: the time that each parameter is in force there.
  [[nodiscard]] SparseRows design(const FitInputs& inputs, const std::vector<Row>& rows) const;

 private:
  std::vector<Layout> layouts_;
  Index parameters_ = 0;
  double shift_ns_ = 0;
};

}  // namespace memroof::analysis::attribution
