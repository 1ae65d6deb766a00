#pragma once

#include "guest/runtime/session.hpp"

namespace memroof::guest {

// Has CUPTI trace migrations and the device's page faults, where there is demand paging. It
// `attaches` if this is the process's first window.
void trace_managed_memory(Session& session, bool attaches);

// In a program without managed memory CUPTI takes two seconds over this, so a window's end leaves
// it undone.
void stop_tracing_managed_memory();

// Paging was traced outside a window. That slows the program, so another thread stops it.
void note_unwanted_paging();

}  // namespace memroof::guest
