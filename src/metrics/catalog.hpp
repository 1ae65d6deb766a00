#pragma once

// This folder turns a vendor's counters into named quantities. The catalog holds their
// definitions: data/metrics, and the user's own files on top.

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace memroof::metrics {

struct Chip;

class Catalog {
 public:
  static Catalog built_in();
  // Adds the files in the user's configuration folder, then `extra` (--metrics: files or folders).
  // Throws UserError, with file and line.
  static Catalog load(const std::vector<std::filesystem::path>& extra = {});

  // The definitions for an architecture; failing that, its vendor's base; failing that, a chip on
  // which every metric is unknown.
  [[nodiscard]] std::shared_ptr<const Chip> chip_for(std::string_view vendor,
                                                     std::string_view arch) const;
  // The chip that these counters' names point to, or null.
  [[nodiscard]] std::shared_ptr<const Chip> chip_with(
      const std::vector<std::string>& counters) const;
  [[nodiscard]] std::shared_ptr<const Chip> chip(std::string_view id) const;
  [[nodiscard]] std::vector<std::string> chip_ids() const;

  // False only for a counter that no formula of any chip reads, which an importer may skip.
  [[nodiscard]] bool uses_counter(std::string_view name) const;

 private:
  struct Files;
  explicit Catalog(std::shared_ptr<Files> files);

  std::shared_ptr<Files> files_;
};

}  // namespace memroof::metrics
