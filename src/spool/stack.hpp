#pragma once

// A stack in a spool is a text with a line for each frame, innermost first. Tabs part its fields:
//
//   transformers/cache_utils.py  121      DynamicLayer.update     Python: file, line, function
//   ~/solver                     0x9f3a   1835008:1767000000      native: object, address, stamp

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

namespace memroof::spool {

// Where another tool traces, a range of this name and an observation's correlation marks its call.
inline constexpr const char* observed_range = "memroof observes ";

inline void add_frame(std::string& stack, std::string_view file, std::string_view line,
                      std::string_view function) {
  const auto parts_fields = [](char letter) {
    return letter == '\t' || letter == '\n' || letter == '\0';
  };
  for (const std::string_view field : {file, line, function}) {
    std::ranges::replace_copy_if(field, std::back_inserter(stack), parts_fields, ' ');
    stack += '\t';
  }
  stack.back() = '\n';
}

// It tells whether an object is still the file that ran. Empty if there is no such file.
inline std::string stamp_of(const std::string& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
  return std::to_string(file.st_size) + ':' + std::to_string(file.st_mtime);
}

// Read once, as the program may change its environment later.
inline const std::string& home_folder() {
  static const auto* const folder = [] {
    const char* given = std::getenv("HOME");
    auto* home = new std::string(given != nullptr ? given : "");
    while (home->ends_with('/')) home->pop_back();
    return home;
  }();
  return *folder;
}

// With "~" for this user's home folder.
inline std::string without_own_home(std::string_view path) {
  const std::string& home = home_folder();
  const bool inside = !home.empty() && path.starts_with(home + '/');
  return inside ? std::string("~").append(path.substr(home.size())) : std::string(path);
}

// As a profile keeps the path of a source file: from its package's name on if it is an installed
// part of Python, and else with "~" for any user's home folder.
inline std::string stored_path(std::string_view path) {
  for (const std::string_view folder :
       {"/site-packages/", "/dist-packages/", "/lib/python3", "/lib64/python3"}) {
    const std::size_t at = path.rfind(folder);
    const std::size_t end = at == path.npos ? at : path.find('/', at + folder.size() - 1);
    if (end != path.npos) return std::string(path.substr(end + 1));
  }
  std::string stored = without_own_home(path);
  for (const std::string_view homes : {"/home/", "/Users/", "/root"}) {
    const std::size_t end = stored.find('/', homes.size());
    if (stored.starts_with(homes) && end != stored.npos &&
        (homes.ends_with('/') || end == homes.size()))
      stored.replace(0, end, "~");
  }
  return stored;
}

}  // namespace memroof::spool
