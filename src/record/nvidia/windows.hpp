#pragma once

// Recording parts of a long run. Each window becomes a profile while the program runs on.

#include "record/recorder.hpp"

namespace memroof::record::nvidia {

Ending record_windows(const Options& options, const Output& first, const FinishWindow& finish);

}  // namespace memroof::record::nvidia
