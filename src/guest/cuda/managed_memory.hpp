#pragma once

namespace memroof::guest {

// Has CUPTI trace migrations and the device's page faults, where there is demand paging.
void trace_managed_memory();

}  // namespace memroof::guest
