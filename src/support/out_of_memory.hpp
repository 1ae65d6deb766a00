#pragma once

namespace memroof::support {

// From now on, a failed allocation ends the process with a message and this status. To throw would
// not do: a JSON tree needs memory to be destroyed, and a stream swallows the exception.
void exit_if_memory_runs_out(int exit_status);

}  // namespace memroof::support
