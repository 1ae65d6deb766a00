#include "support/out_of_memory.hpp"

#include <unistd.h>

#include <cstdio>
#include <new>

#include "support/pending_file.hpp"

namespace memroof::support {

void exit_if_memory_runs_out(int exit_status) {
  static int status = 0;
  status = exit_status;
  std::set_new_handler([] {
    std::fputs(
        "memroof: there is not enough memory for the report. Allow more, or select less work with "
        "--kernel, --range, --from or --to.\n",
        stderr);
    remove_drafts();
    _exit(status);
  });
}

}  // namespace memroof::support
