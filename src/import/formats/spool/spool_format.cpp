// The folder of spool files that `record` writes while the program runs.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "import/format.hpp"
#include "import/formats/spool/assembly.hpp"
#include "import/formats/spool/file_import.hpp"
#include "spool/folder.hpp"
#include "spool/framing.hpp"
#include "support/error.hpp"
#include "support/messages.hpp"

namespace memroof::import::spools {
namespace {

bool recognises(const InputFile& file) {
  // One that is cut inside its signature holds nothing, but shows that something was lost.
  return file.head.starts_with(spool::signature_of_any_version) ||
         (file.name.ends_with(spool::extension) && spool::signature.starts_with(file.head));
}

// Growing a table by doubling would need twice its size. Room that stays unused costs no memory.
void reserve_tables(profile::Profile& profile, std::uintmax_t spool_bytes) {
  profile.launches.reserve(spool_bytes / (sizeof(spool::Frame) + sizeof(spool::Kernel)));
}

std::vector<Part> read(const Request& request) {
  // The run file describes the devices best, so it goes first. Processes follow as they started.
  auto files = request.files;
  std::ranges::stable_partition(files,
                                [](const auto& file) { return file.name == spool::run_file; });
  const auto total_bytes = std::accumulate(
      files.begin(), files.end(), std::uintmax_t{1},
      [](auto sum, const auto& file) { return sum + std::filesystem::file_size(file.path); });

  Assembly assembly;
  reserve_tables(assembly.builder.profile, total_bytes);
  support::Progress progress("reading the recording");
  std::uintmax_t done_bytes = 0;
  for (const auto& file : files) {
    try {
      import_file(file.path, assembly, [&](std::uint64_t bytes) {
        progress.update(static_cast<double>(done_bytes + bytes) / static_cast<double>(total_bytes));
      });
    } catch (const spool::FormatError& error) {
      throw support::UserError(
          file.path,
          fmt::format("cannot be read: {}. Use the memroof that recorded it, or move the "
                      "file away to read the others.",
                      error.what()));
    }
    done_bytes += std::filesystem::file_size(file.path);
  }
  std::vector<Part> parts;
  parts.push_back({request.folder, assembly.finish()});
  return parts;
}

}  // namespace

extern const Format format{"memroof spool folder", recognises, read};

}  // namespace memroof::import::spools
