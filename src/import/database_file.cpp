#include "import/database_file.hpp"

#include <fstream>
#include <vector>

#include "import/byte_stream.hpp"
#include "support/error.hpp"
#include "support/scratch_folder.hpp"

namespace memroof::import {
namespace {

void copy_decompressed(const std::filesystem::path& from, const std::filesystem::path& to) {
  ByteStream source(from);
  std::ofstream copy(to, std::ios::binary);
  std::vector<char> buffer(std::size_t{1} << 20);
  for (auto count = source.read(buffer); count > 0 && copy; count = source.read(buffer)) {
    copy.write(buffer.data(), static_cast<std::streamsize>(count));
  }
  if (!copy.flush()) {
    throw support::UserError(from,
                             "there is no room for a temporary copy. Set TMPDIR to a folder "
                             "with more space.");
  }
}

}  // namespace

support::sqlite::Database open_database(const std::filesystem::path& path) {
  using support::sqlite::Database;
  const std::string log = path.string() + "-wal";
  std::error_code no_log;
  const bool has_log = std::filesystem::file_size(log, no_log) > 0 && !no_log;
  if (!has_log && !ByteStream(path).compressed()) return Database::open_untrusted(path);

  // The copy stays readable after its folder is removed, for as long as it is open.
  const support::ScratchFolder folder;
  const auto copy = folder.path() / "copy";
  copy_decompressed(path, copy);
  if (has_log) {
    copy_decompressed(log, copy.string() + "-wal");
    Database::apply_log(copy, path);
  }
  return Database::open_untrusted(copy, path);
}

}  // namespace memroof::import
