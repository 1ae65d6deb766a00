#include "model/gemm/in_flight.hpp"

#include <algorithm>
#include <array>

namespace memroof::model {

std::string_view name_of(Limit limit) {
  constexpr std::array<std::string_view, 5> names{"issue", "buffer", "l1", "l2", "hbm"};
  return names.at(static_cast<std::size_t>(limit));
}

InFlight in_flight(const Pipeline& pipeline) {
  const double shared_compute_time = pipeline.workgroups * pipeline.compute_time;
  const double round_bytes = pipeline.workgroups * pipeline.iteration_bytes;
  InFlight flight{
      .issue_depth = pipeline.latency / shared_compute_time,
      .buffer_depth = pipeline.stages * pipeline.latency / (pipeline.latency + shared_compute_time),
      .l1_depth = pipeline.l1_bytes / round_bytes};
  flight.depth = std::min({flight.issue_depth, flight.buffer_depth, flight.l1_depth});
  flight.limit = flight.depth == flight.l1_depth      ? Limit::l1
                 : flight.depth == flight.issue_depth ? Limit::issue
                                                      : Limit::buffer;
  flight.bytes = flight.depth * round_bytes;
  flight.iteration_time = pipeline.latency / flight.depth;
  return flight;
}

double matrix_efficiency(const Pipeline& pipeline, double queue_bytes) {
  const double hidden =
      pipeline.compute_time * queue_bytes / (pipeline.workgroups * pipeline.iteration_bytes);
  return std::min(1.0, hidden / pipeline.latency);
}

}  // namespace memroof::model
