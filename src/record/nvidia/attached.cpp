#include "record/nvidia/attached.hpp"

#include <iostream>

#include "record/launcher/open_window.hpp"
#include "record/nvidia/recorder.hpp"
#include "spool/folder.hpp"

namespace memroof::record::nvidia {

void record_attached(const Options& options, const std::filesystem::path& control_folder,
                     const Output& output) {
  const Driver driver = query_driver();
  const Tools tools = driver.gpus.empty() ? Tools{} : find_tools(driver.cuda_version);
  RunLog log(output.spool_folder(), options);
  const Collection sampling(driver, make_plan(options), log);
  {
    const OpenWindow tracing(control_folder, log.folder());
    std::cout << (tools.why_missing.empty() ? tools.cupti.string() : "") << '\n' << std::flush;
    std::string line;
    std::getline(std::cin, line);
  }
  await_last_records(log.folder());
  log.set(spool::setting::window_closed_by, "the block's end");
}

}  // namespace memroof::record::nvidia
