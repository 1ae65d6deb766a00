#pragma once

#include "guest/runtime/session.hpp"

namespace memroof::guest {

// Exact mode: replays the chosen launches under CUPTI's range profiler, and lets the rest run.
void start_counting(Session& session);

}  // namespace memroof::guest
