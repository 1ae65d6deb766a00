#pragma once

#include "import/format.hpp"

namespace memroof::import::timeline {

// Whatever its format, a part leaves here with times that can be added and subtracted in 64 bits.
// Work with other times becomes untimed, and such calls are left out, each with a loss. Such
// samples throw UserError.
void validate_times(Part& part);

}  // namespace memroof::import::timeline
