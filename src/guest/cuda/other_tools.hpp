#pragma once

// CUPTI serves one tool in a process: it has one subscriber, one clock and one pair of buffer
// callbacks. It tells nobody when a second tool asks for them, and hands that tool the first one's
// buffers. So we hook the functions by which a tool asks, and give way before it is answered.

#include <span>

#include "cupti/api.hpp"

namespace memroof::guest {

// From now on, another tool's first request for a trace calls give_trace_away().
void watch_for_other_tracers();

// Has CUPTI call back around these calls of the driver, until another tool subscribes. The warning
// then says what `ends`. Throws cupti::Error.
void subscribe(CUpti_CallbackFunc callback, void* data, std::span<const CUpti_CallbackId> calls,
               const char* ends);

}  // namespace memroof::guest
