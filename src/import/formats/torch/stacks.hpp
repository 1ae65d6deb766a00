#pragma once

#include <deque>
#include <string>

#include "import/formats/torch/events.hpp"
#include "import/name_map.hpp"
#include "import/sites/site_table.hpp"

namespace memroof::import::torch {

// Finds the sites of a trace's work, from the Python functions, modules, optimisers and autograd
// nodes around the calls that issued it.
class Stacks {
 public:
  // Takes any event of the host that has usable times.
  void add(const Event& event);

  // The profile must have its operator calls.
  void place_work(profile::Builder& builder);

 private:
  enum class Kind : std::uint8_t { function, module, optimiser, forward_node, backward_node };

  struct Span {
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::uint32_t thread = 0;
    Kind kind = Kind::function;
    std::int64_t subject = 0;  // a position among the texts, or a node's number
  };

  class Sweep;

  std::deque<Span> spans_;
  NameMap<std::uint32_t> numbers_;
  std::vector<const std::string*> texts_;
};

}  // namespace memroof::import::torch
