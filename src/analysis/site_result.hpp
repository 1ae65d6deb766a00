#pragma once

// What an analysis says of the code that issued the work.

#include <string>
#include <vector>

#include "analysis/kernel_result.hpp"
#include "analysis/options.hpp"

namespace memroof::analysis {

struct StackFrame {
  std::string file;
  std::uint32_t line = 0;  // 0 is unknown
  std::string function;
};

// An empty text is unknown.
struct SiteFacts {
  std::vector<StackFrame> stack;  // innermost first
  std::string model;
  std::string module;  // the path below the model
  std::string module_class;
  std::string operator_name;
  std::string inputs;
  profile::Phase phase = profile::Phase::unknown;
  Place place;
};

// The selected launches of one site on one device.
struct SiteResult : LaunchTotals {
  profile::Id id = 0;  // its position in Result::sites
  profile::Id device = 0;
  SiteFacts facts;
  std::vector<profile::Id> kernels;
  Efficiency efficiency;
  std::uint64_t transfers = 0;
  Known<double> transfer_ns;
  profile::Id index_id = 0;  // in the analysis's SiteIndex
};

// The launches and transfers of like sites on one device, in the main loop if it has one.
struct GroupResult : LaunchTotals {
  std::string name;       // empty for work with no such site
  std::size_t depth = 0;  // in the tree of modules, where a group includes those below it
  profile::Id device = 0;
  Place place;  // of most of its time
  std::vector<profile::Id> sites;
  double backward_ns = 0;
};

// Buffers of one size from one line. Bytes are those that each piece of work touched, added up over
// the main loop if there is one.
struct BufferResult {
  profile::Id id = 0;  // its position in Result::buffers
  std::string name;
  std::uint64_t bytes = 0;  // of one
  Place place;
  std::optional<profile::Id> site;
  double read_bytes = 0;
  double write_bytes = 0;
};

}  // namespace memroof::analysis
