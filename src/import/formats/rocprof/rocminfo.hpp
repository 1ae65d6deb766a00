#pragma once

// rocprof's results do not name the GPU. It saves what `rocminfo` prints beside them, as
// <name>.sysinfo.txt, and again inside its trace.

#include <map>
#include <string>
#include <string_view>

#include "import/format.hpp"
#include "import/formats/amd/execution.hpp"

namespace memroof::import::rocprof {

bool is_rocminfo(const InputFile& file);

class Rocminfo {
 public:
  void add_file(const InputFile& file);
  // The trace's form: "Agent3.MaxClockFreq.(MHz)" and "2100".
  void add_flattened(std::string_view key, std::string_view value);

  [[nodiscard]] amd::Agents agents() const;

 private:
  void add(int agent, std::string_view key, std::string_view value);

  std::map<int, std::map<std::string, std::string, std::less<>>> fields_;  // by agent
};

}  // namespace memroof::import::rocprof
