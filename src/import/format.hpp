#pragma once

// The one interface between a file format and the rest of memroof.

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"
#include "support/error.hpp"

namespace memroof::import {

struct InputFile {
  std::filesystem::path path;
  std::string name;  // the file's own name in lower case, without ".gz" or ".zst"
  std::string head;  // its first head_bytes, decompressed

  static constexpr std::size_t head_bytes = std::size_t{256} * 1024;
  static InputFile open(const std::filesystem::path& path);  // throws UserError

  [[nodiscard]] bool is_database() const { return head.starts_with("SQLite format 3"); }
};

// Says whether a counter will be used. Formats with thousands of counters skip the others.
using CounterFilter = std::function<bool(std::string_view counter)>;

// What a format is asked to read: the files that it recognised in one folder.
struct Request {
  std::filesystem::path folder;
  std::vector<InputFile> files;  // in order of name; never empty
  CounterFilter wants_counter;   // always callable

  // The folder's other files. The user may have named one file whose companion, such as a
  // description of the device, lies beside it.
  [[nodiscard]] std::vector<InputFile> neighbours() const;
};

// One execution of a program: a run, a pass or a rank. Parts are joined by import/join/.
struct Part {
  std::filesystem::path origin;  // the file or folder that messages name
  profile::Profile profile;
};

// Thrown by a format whose files are sound but record no GPU work, such as the log of a failed run.
// It ends the import only if no other input has any.
class NothingMeasured : public support::UserError {
 public:
  using UserError::UserError;
};

// The warning for a file that was not read. `reason` begins with its path.
profile::Note skipped_file_note(const std::string& reason);

// Format::read where each file stands alone. A file for which `read_file` throws NothingMeasured is
// passed over with a warning, unless all are.
std::vector<Part> read_each_file(const Request& request,
                                 std::vector<Part> (*read_file)(const InputFile&,
                                                                const CounterFilter&));

struct Format {
  std::string_view name;  // as messages give it: "Nsight Compute CSV"
  // Decides by content. The first format to recognise a file gets it.
  bool (*recognises)(const InputFile& file);
  // Returns no part if the files are only companions. Throws UserError on bad input.
  std::vector<Part> (*read)(const Request& request);
  // Its files only sum up others, and are read if no other input holds any work.
  bool repeats_others = false;
};

// Every format, as listed in formats.cpp.
std::span<const Format> formats();

}  // namespace memroof::import
