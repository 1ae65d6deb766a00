#pragma once

#include <filesystem>

#include "record/launcher/descriptor.hpp"

namespace memroof::record {

// While this exists, the processes that were given the control folder record into `folder`. They
// notice either change within a tenth of a second.
class OpenWindow {
 public:
  OpenWindow(const std::filesystem::path& control_folder, const std::filesystem::path& folder);
  OpenWindow(const OpenWindow&) = delete;
  OpenWindow& operator=(const OpenWindow&) = delete;
  ~OpenWindow();

 private:
  std::filesystem::path file_;
  Descriptor lock_;
};

// Waits, for a few seconds at most, until each process has written its last records to the folder.
void await_last_records(const std::filesystem::path& folder);

std::uintmax_t spooled_bytes(const std::filesystem::path& folder);

}  // namespace memroof::record
