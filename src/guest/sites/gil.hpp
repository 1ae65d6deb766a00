#pragma once

#include <functional>

namespace memroof::guest::sites {

// Runs `work` with Python's GIL held, while the calling thread waits. It must run no Python code.
// Returns false, without having run it, if the GIL could not be had soon.
//
// A thread that is inside the driver or a library must never wait for the GIL itself: its holder
// may be waiting for a lock that this thread holds. So a thread of ours waits in its place.
bool with_gil(const std::function<void()>& work);

}  // namespace memroof::guest::sites
