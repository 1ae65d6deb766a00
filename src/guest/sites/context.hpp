#pragma once

#include <string>

#include "spool/records.hpp"

namespace memroof::guest::sites {

// The code that a thread is in. An empty text is unknown.
struct Context {
  std::string stack;           // as in spool/stack.hpp
  std::string compiled_stack;  // the model's frames that a compiled kernel stands for, inside those
  std::string model;
  std::string module;
  std::string module_class;
  spool::Phase phase = spool::Phase::none;
  bool starts_backward = false;  // it is in the call that runs a backward pass
};

}  // namespace memroof::guest::sites
