#include "analysis/attribution/model.hpp"

namespace memroof::analysis::attribution {
namespace {

// Classes come longest first. The rest hold too little time to repay more than one parameter.
constexpr std::size_t most_classes_with_ramps = 128;

// Seen in the GEMM and attention kernels of a decoder on an H200.
constexpr double usual_rise_ns = 2000;
constexpr double usual_fall_ns = 4000;

// Segments double in length towards the middle. Those further in than about a sample would only
// describe samples that the launch has to itself.
std::vector<double> ramp_cuts(double mean_ns, double scale, double interval_ns) {
  const double deepest_ns = std::min(0.36 * mean_ns, 1.5 * std::max(interval_ns, 20e3));
  std::vector<double> cuts;
  for (double depth_ns = 1000 * scale; depth_ns < deepest_ns; depth_ns *= 2.25) {
    cuts.push_back(depth_ns / mean_ns);
  }
  for (std::size_t head = cuts.size(); head > 0; --head) cuts.push_back(1 - cuts[head - 1]);
  return cuts;
}

std::vector<double> usual_ramps(const Model::Layout& layout) {
  std::vector<double> shares;
  double from = 0;
  for (const double to : layout.cuts) {
    const double middle_ns = layout.mean_ns * (from + to) / 2;
    shares.push_back(
        std::min({1.0, middle_ns / usual_rise_ns, (layout.mean_ns - middle_ns) / usual_fall_ns}));
    from = to;
  }
  return shares;
}

}  // namespace

Model::Model(const FitInputs& inputs, const Variant& variant) : shift_ns_(variant.shift_ns) {
  layouts_.reserve(inputs.classes.size());
  for (const WorkClass& each : inputs.classes) {
    Layout layout{.first = parameters_,
                  .mean_ns = each.mean_ns(),
                  .same_bytes = each.irregular ? 0 : variant.same_bytes};
    if (variant.ramps && layouts_.size() < most_classes_with_ramps) {
      layout.cuts = ramp_cuts(layout.mean_ns, variant.ramp_scale, inputs.samples->interval_ns());
    } else if (variant.ramps && !inputs.square_edges) {
      layout.empty_head_ns = variant.borrowed_ramps * usual_rise_ns / 2;
      layout.empty_tail_ns = variant.borrowed_ramps * usual_fall_ns / 2;
    }
    layout.cuts.push_back(1);
    layout.usual = inputs.square_edges ? std::vector(layout.cuts.size(), 1.0) : usual_ramps(layout);
    parameters_ = layout.waiting() + (each.waits ? 1 : 0);
    layouts_.push_back(std::move(layout));
  }
}

SparseRows Model::design(const FitInputs& inputs, const std::vector<Row>& rows) const {
  SparseRows matrix(parameters_);
  std::vector<double> times(parameters_);
  std::vector<Index> present;
  for (const Row& row : rows) {
    const Span span = inputs.samples->span(row.sample);
    for (const Activity& activity : row.nearby) {
      for_each_segment(activity, span, [&](Index parameter, double time_ns) {
        if (times[parameter] == 0) present.push_back(parameter);
        times[parameter] += time_ns;
      });
    }
    std::ranges::sort(present);
    for (const Index parameter : present) {
      matrix.add(parameter, times[parameter]);
      times[parameter] = 0;
    }
    matrix.end_row();
    present.clear();
  }
  return matrix;
}

}  // namespace memroof::analysis::attribution
