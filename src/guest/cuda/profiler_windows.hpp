#pragma once

namespace memroof::guest {

// From now on, cudaProfilerStart returns once a window is open, and cudaProfilerStop once it is
// closed. Throws cupti::Error.
void follow_profiler_calls();

}  // namespace memroof::guest
