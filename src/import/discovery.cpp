#include "import/discovery.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <set>

#include "import/byte_stream.hpp"
#include "import/foreign_formats.hpp"
#include "import/text/spoilt.hpp"
#include "support/error.hpp"

namespace memroof::import {
namespace {

namespace fs = std::filesystem;

// In the order that people count: pmc_2 before pmc_10.
std::vector<fs::directory_entry> entries_of(const fs::path& folder, std::error_code& error) {
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator next(folder.empty() ? "." : folder, error), end; next != end;
       next.increment(error)) {
    entries.push_back(*next);
  }
  std::ranges::sort(entries, [](const auto& a, const auto& b) {
    return strverscmp(a.path().c_str(), b.path().c_str()) < 0;
  });
  return entries;
}

std::string readable_formats() {
  std::vector<std::string_view> names;
  for (const auto& format : formats()) names.push_back(format.name);
  return fmt::format("It reads: {}.", fmt::join(names, "; "));
}

// One that a person would expect to be read, and so must not be passed over in silence.
bool is_spoilt_text(const InputFile& file) {
  const auto ends_it = [&](const char* suffix) { return file.name.ends_with(suffix); };
  return std::ranges::any_of(std::array{".csv", ".json", ".txt", ".log", ".atp", "-rep", ".sqlite"},
                             ends_it) &&
         !text::why_spoilt(file.head).empty();
}

std::string why_unrecognised(const InputFile& file) {
  const std::string_view head = file.head;
  if (head.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    return "the file is empty. Check that the run that wrote it finished.";
  }
  if (const auto why = text::why_spoilt(head); !why.empty()) return std::string(why);
  if (const auto why = why_foreign(file); !why.empty()) return std::string(why);
  return "the file is in no format that memroof knows, or is cut off in its header. " +
         readable_formats();
}

// A recorder that was killed leaves its spool folder in place of the profile.
fs::path profile_or_its_spool(const fs::path& input) {
  std::error_code ignored;
  const fs::path spool = input.string() + ".spool";
  return !fs::exists(input, ignored) && fs::is_directory(spool, ignored) ? spool : input;
}

class Finder {
 public:
  DiscoveredInputs found;

  void add_input(const fs::path& input) {
    std::error_code error;
    const auto status = fs::status(input, error);
    if (error) throw support::UserError(input, fmt::format("cannot be read: {}.", error.message()));
    if (fs::is_directory(status)) {
      visited_folders_.clear();
      foreign_.clear();
      if (add_folder(input, 0)) return;
      if (!foreign_.empty()) throw support::UserError(foreign_);
      throw support::UserError(
          input, found.notes.empty()
                     ? "the folder holds no file that memroof knows. " + readable_formats()
                     : "the folder holds no usable file. " + found.notes.back().text);
    }
    if (!fs::is_regular_file(status)) {
      throw support::UserError(input, "is not a plain file or a folder. Save it to a file first.");
    }
    const auto file = InputFile::open(input);
    if (!add_file(file)) throw support::UserError(input, why_unrecognised(file));
    if (const std::string spool = input.string() + ".spool"; fs::is_directory(spool, error)) {
      found.notes.push_back(
          {"newer-recording"_id,
           spool + " holds a recording that is still running or was killed, and may be newer than "
                   "this profile. Name that folder to read it."});
    }
  }

 private:
  // Each returns whether it met a file of a known format.
  bool add_folder(const fs::path& folder, int depth) {
    constexpr int deepest_folder = 100;
    if (depth > deepest_folder) {
      pass_over(fmt::format("{}: it lies deeper than the limit of {} folders. Name it itself.",
                            folder.string(), deepest_folder));
      return false;
    }
    std::error_code error;
    if (!visited_folders_.insert(fs::canonical(folder, error)).second) return false;
    const auto entries = entries_of(folder, error);
    if (error) pass_over(fmt::format("{}: cannot be read: {}.", folder.string(), error.message()));
    bool any = false;
    for (const auto& path : files_in(folder)) {
      try {
        const auto file = InputFile::open(path);
        const bool known = add_file(file);
        if (!known && is_spoilt_text(file))
          pass_over(path.string() + ": " + why_unrecognised(file));
        if (!known && foreign_.empty() && !why_foreign(file).empty())
          foreign_ = fmt::format("{}: {}", path.string(), why_foreign(file));
        any |= known;
      } catch (const support::UserError& unreadable) {
        pass_over(unreadable.what());
      }
    }
    for (const auto& entry : entries) {
      if (entry.is_directory(error) && entry.path().filename() != ".git") {
        any |= add_folder(entry, depth + 1);
      }
    }
    return any;
  }

  bool add_file(const InputFile& file) {
    const auto all = formats();
    const auto format =
        std::ranges::find_if(all, [&](const auto& f) { return f.recognises(file); });
    if (format == all.end()) return false;
    check_input_size(file.path, fs::file_size(file.path));
    if (!taken_files_.insert(fs::canonical(file.path)).second) return true;

    const fs::path folder = file.path.has_parent_path() ? file.path.parent_path() : ".";
    const auto [place, is_new] =
        group_of_.try_emplace({fs::canonical(folder), &*format}, found.groups.size());
    if (is_new) found.groups.push_back({&*format, {.folder = folder}});
    auto& files = found.groups[place->second].request.files;
    const auto is_gzipped_twin = [&](const InputFile& other) {
      return other.name == file.name && other.head == file.head;
    };
    if (std::ranges::none_of(files, is_gzipped_twin)) files.push_back(file);
    return true;
  }

  void pass_over(const std::string& reason) { found.notes.push_back(skipped_file_note(reason)); }

  std::set<fs::path> visited_folders_;  // links can form a loop
  std::string foreign_;                 // why the first file of another profiler is not read
  std::set<fs::path> taken_files_;
  std::map<std::pair<fs::path, const Format*>, std::size_t> group_of_;
};

}  // namespace

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : entries_of(folder, ignored)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && entry.is_regular_file(ignored)) files.push_back(entry.path());
  }
  return files;
}

DiscoveredInputs discover_inputs(std::span<const fs::path> inputs) {
  Finder finder;
  for (const auto& input : inputs) finder.add_input(profile_or_its_spool(input));
  for (auto& group : finder.found.groups) {
    std::ranges::stable_sort(group.request.files, [](const InputFile& a, const InputFile& b) {
      return strverscmp(fs::path(a.name).stem().c_str(), fs::path(b.name).stem().c_str()) < 0;
    });
  }
  return std::move(finder.found);
}

}  // namespace memroof::import
