#pragma once

// Recording a block of a program that has loaded the tracer itself, and has started us beside it.

#include "record/recorder.hpp"

namespace memroof::record::nvidia {

// Opens a window in the control folder, and then prints a line with CUPTI's path, which is empty if
// there is no GPU to trace. The window closes when standard input gives a line, or ends.
void record_attached(const Options& options, const std::filesystem::path& control_folder,
                     const Output& output);

}  // namespace memroof::record::nvidia
