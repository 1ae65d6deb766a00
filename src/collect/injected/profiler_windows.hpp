#pragma once

namespace memroof::collect::injected {

// From now on, cudaProfilerStart returns once a window is open, and cudaProfilerStop once it is
// closed. Throws cupti::Error.
void follow_profiler_calls();

}  // namespace memroof::collect::injected
