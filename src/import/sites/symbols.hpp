#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace memroof::import::sites {

struct SourceFrame {
  std::string file;
  std::uint32_t line = 0;
  std::string function;
};

// Resolves native addresses from the binaries on this machine, and never asks a server.
class Symbols {
 public:
  Symbols();
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;
  ~Symbols();

  // The functions at that address, innermost first where some were inlined. A binary that is absent
  // or has changed since the run, by spool::stamp_of, gives only its name and the address.
  const std::vector<SourceFrame>& frames_at(const std::string& binary, const std::string& stamp,
                                            std::uint64_t address);

 private:
  class Binary;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Binary>> binaries_;
};

}  // namespace memroof::import::sites
