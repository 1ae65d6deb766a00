#pragma once

#include <cstdint>
#include <filesystem>

namespace memroof::support {

enum class Overwrite : std::uint8_t { refuse, replace };

// An output that appears whole or not at all. It is written under a temporary name in the same
// folder, which is removed unless it is committed.
class PendingFile {
 public:
  // Throws UserError at once if the file cannot be made, or exists and may not be replaced.
  PendingFile(std::filesystem::path destination, Overwrite overwrite);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }
  [[nodiscard]] const std::filesystem::path& destination() const { return destination_; }

  // Flushes the file to disk and gives it its name, and the permissions of the file it replaces.
  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  Overwrite overwrite_;
  bool committed_ = false;
};

// From now on, a signal that ends this process first removes the drafts. Not for a process that
// handles signals itself.
void remove_drafts_on_signal();

void remove_drafts();  // It is safe in a signal handler.

}  // namespace memroof::support
