#pragma once

#include <optional>

#include "guest/sites/context.hpp"

namespace memroof::guest::sites {

// This thread's Python frames, and the PyTorch modules or optimiser that they are in. The stack is
// empty where the thread runs no Python code. Nothing if it may, but that could not be read.
//
// It runs none of the program's code and none of our own in Python, which a tracer, a compiler or
// a signal handler would see.
std::optional<Context> python_context();

}  // namespace memroof::guest::sites
