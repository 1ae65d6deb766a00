#pragma once

// Little's law for one compute unit that runs a software-pipelined loop. Times are in any one unit.

#include <cstdint>
#include <limits>
#include <string_view>

namespace memroof::model {

struct Pipeline {
  double latency = 0;       // of memory
  double compute_time = 0;  // of one iteration, for a workgroup that has the unit to itself
  double stages = 0;
  double iteration_bytes = 0;  // that a workgroup loads
  double workgroups = 1;       // resident on the unit; they take turns at its SIMDs
  double l1_bytes = std::numeric_limits<double>::infinity();  // that can wait for memory
};

enum class Limit : std::uint8_t { issue, buffer, l1, l2, hbm };
std::string_view name_of(Limit limit);

struct InFlight {
  double issue_depth = 0;   // iterations that a workgroup gets through in one latency
  double buffer_depth = 0;  // stages that wait for memory, and are not being used
  double l1_depth = 0;      // iterations that fit in L1; a part of one, for a large tile
  double depth = 0;         // the least of those three
  Limit limit = Limit::buffer;
  double bytes = 0;  // of the whole unit
  double iteration_time = 0;
};

InFlight in_flight(const Pipeline& pipeline);

// The most of the matrix units' rate, from 0 to 1, that a tile can reach when the unit can queue so
// many bytes.
double matrix_efficiency(const Pipeline& pipeline, double queue_bytes);

}  // namespace memroof::model
