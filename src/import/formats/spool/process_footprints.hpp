#pragma once

#include <array>
#include <map>
#include <vector>

#include "import/formats/spool/process_sites.hpp"
#include "import/sites/kernel_lines.hpp"

namespace memroof::import::spools {

// Turns one process's footprints into rows. Any member may throw spool::FormatError.
class ProcessFootprints {
 public:
  // The process's rows begin at the ends of the profile's tables.
  explicit ProcessFootprints(Assembly& assembly);

  // `kernel` is no_id for a transfer.
  void add(const spool::Footprint& record, profile::Id kernel, std::optional<std::int64_t> rank);
  // Takes the other records of footprint mode, and ignores the rest.
  void add(const spool::Entry& entry);
  // Call it once the sites are finished.
  void finish(const ProcessSites& sites);

 private:
  [[nodiscard]] profile::Id last_footprint() const;
  [[nodiscard]] profile::Id buffer_numbered(std::uint32_t number) const;
  void add_instruction(const spool::Instruction& instruction);

  profile::Builder* builder_;
  std::size_t first_footprint_;
  std::size_t first_buffer_;
  std::vector<std::uint32_t> buffer_sites_;
  std::vector<sites::KernelLines> cubins_;
  std::map<std::array<std::uint32_t, 4>, profile::Id> accesses_;  // of the last footprint
};

}  // namespace memroof::import::spools
