#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "import/sites/symbols.hpp"

namespace memroof::import::sites {

// The source lines of a GPU module's instructions. One that cannot be read has none.
class KernelLines {
 public:
  explicit KernelLines(std::string image);

  // Null if the address has no line. Code that was inlined from a toolkit has its caller's line.
  [[nodiscard]] const SourceFrame* at(std::uint64_t address) const;

 private:
  std::map<std::uint64_t, SourceFrame> from_address_;
};

}  // namespace memroof::import::sites
