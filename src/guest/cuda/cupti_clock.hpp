#pragma once

// CUPTI has one clock and one pair of buffer callbacks for the whole process, and does not say when
// another tool replaces them. torch.profiler replaces both, and its clock gives it away.

namespace memroof::guest {

// Sees that CUPTI's timestamps are the time of day, as those of ranges and samples are. Returns
// false, and changes nothing, if another tool has set the clock.
bool settle_cupti_clock();

// Whether another tool has set it since.
bool cupti_clock_was_replaced();

}  // namespace memroof::guest
