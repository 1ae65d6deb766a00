#pragma once

#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/diff/timing.hpp"
#include "analysis/diff/work.hpp"

namespace memroof::analysis::diff {

// Each entry has one name and one device.
struct Workload {
  std::vector<Work> kernels;
  std::vector<Work> transfers;
  std::vector<Work> groups;  // of sites
  std::vector<Work> lines;   // likewise, unless the user chose the grouping
};

// The main loops of a run's devices together. The slowest sets the pace.
struct MainLoop {
  Workload work;
  Timing timing;  // of each step
  double steps = 0;
  std::size_t kinds = 0;  // of kernel in a typical step
  std::string range;      // whose calls are its steps, or empty
  bool in_graphs = false;
  std::vector<std::string> order;  // the kernels of a typical step
  std::optional<Traffic> sampled;  // in one step, on the whole devices
  Work rest;                       // what follows or interrupts it, and loops that are its peers
  double set_up_ns = 0;            // all other work
};

// All that a comparison needs of one input, so that only one profile is in memory at a time.
struct MeasuredRun {
  Input input;
  Filter filter;
  Grouping by = Grouping::kernel;
  std::vector<profile::Run> runs;
  bool replayed = false;  // a profiler ran its launches one by one
  Workload work;
  std::vector<Work> steps;       // each has one name and one device
  std::optional<Timing> timing;  // of the whole span, if it has a timeline
  std::optional<MainLoop> loop;
};

// The figures are those of the report, with the spread of the times added.
MeasuredRun measure_run(std::string path, const Analysis& analysis);

}  // namespace memroof::analysis::diff
