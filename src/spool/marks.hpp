#pragma once

// Empty, hidden files by which traced processes tell the launcher what they want of it.

#include <filesystem>
#include <fstream>
#include <string>

namespace memroof::spool {

// In a spool folder. Of several GPUs, only the samples of the marked ones are decoded.
inline std::filesystem::path use_mark(const std::filesystem::path& folder,
                                      const std::string& gpu_uuid) {
  return folder / (".uses-" + gpu_uuid);
}

// In a control folder, from cudaProfilerStart to cudaProfilerStop.
inline std::filesystem::path window_mark(const std::filesystem::path& control_folder) {
  return control_folder / ".wants-window";
}

// A folder that is gone or full takes no mark, and then no records either.
inline void set_mark(const std::filesystem::path& mark, bool present = true) {
  std::error_code ignored;
  if (present) {
    const std::ofstream file(mark);
  } else {
    std::filesystem::remove(mark, ignored);
  }
}

inline bool has_mark(const std::filesystem::path& mark) {
  std::error_code ignored;
  return std::filesystem::exists(mark, ignored);
}

}  // namespace memroof::spool
