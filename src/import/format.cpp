#include "import/format.hpp"

#include <algorithm>
#include <iterator>

#include "import/byte_stream.hpp"
#include "import/discovery.hpp"
#include "support/text.hpp"

namespace memroof::import {

InputFile InputFile::open(const std::filesystem::path& path) {
  InputFile file{.path = path, .name = support::lower_case(path.filename().string())};
  if (file.name.ends_with(".gz") || file.name.ends_with(".zst"))
    file.name.resize(file.name.rfind('.'));
  file.head.resize(head_bytes);
  file.head.resize(ByteStream(path).read(file.head));
  file.head.shrink_to_fit();
  return file;
}

std::vector<InputFile> Request::neighbours() const {
  constexpr std::size_t kept_binary_bytes = 256;
  std::vector<InputFile> others;
  for (const auto& path : files_in(folder)) {
    const auto is_it = [&](const InputFile& file) {
      return file.path.filename() == path.filename();
    };
    if (std::ranges::any_of(files, is_it)) continue;
    try {
      InputFile& other = others.emplace_back(InputFile::open(path));
      // The folder may hold thousands of images or weights, and a companion is text or a database.
      if (const auto zero = other.head.find('\0');
          zero != std::string::npos && !other.is_database()) {
        other.head.resize(std::min(other.head.size(), zero + kept_binary_bytes));
        other.head.shrink_to_fit();
      }
    } catch (const support::UserError&) {
      continue;  // the user did not ask for this file, so it may be unreadable
    }
  }
  return others;
}

profile::Note skipped_file_note(const std::string& reason) {
  return {"file-skipped"_id, "Passed over " + reason};
}

std::vector<Part> read_each_file(const Request& request,
                                 std::vector<Part> (*read_file)(const InputFile&,
                                                                const CounterFilter&)) {
  std::vector<Part> parts;
  std::vector<std::string> reasons;
  for (const InputFile& file : request.files) {
    try {
      std::ranges::move(read_file(file, request.wants_counter), std::back_inserter(parts));
    } catch (const NothingMeasured& reason) {
      reasons.emplace_back(reason.what());
    }
  }
  if (parts.empty() && !reasons.empty()) throw NothingMeasured(reasons.front());
  for (const auto& reason : reasons)
    parts.front().profile.notes.push_back(skipped_file_note(reason));
  return parts;
}

}  // namespace memroof::import
