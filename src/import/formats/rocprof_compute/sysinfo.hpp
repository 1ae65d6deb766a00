#pragma once

// sysinfo.csv: one row about the host and its GPU.

#include "import/format.hpp"
#include "profile/profile.hpp"

namespace memroof::import::rocprof_compute {

struct SystemInfo {
  profile::Run run;
  profile::Device device;  // as recorded: devices/ checks it against the datasheet
};

bool is_sysinfo(const InputFile& file);
SystemInfo read_sysinfo(const InputFile& file);  // throws UserError

}  // namespace memroof::import::rocprof_compute
