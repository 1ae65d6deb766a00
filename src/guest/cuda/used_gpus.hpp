#pragma once

// Which GPUs this process uses. The samples of the others are never decoded.

#include <cstdint>

#include "guest/runtime/session.hpp"

namespace memroof::guest {

// For a device that some traced work ran on. It is cheap, and calls nothing.
void note_work_on(std::uint32_t device);

// Tells the session of those, and of the devices whose primary context exists: the record of a long
// first kernel would come too late.
void report_used_gpus(Session& session);

}  // namespace memroof::guest
