#include "support/scratch_folder.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>

#include "support/error.hpp"

namespace memroof::support {

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "memroof-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw UserError(name,
                    fmt::format("cannot be made: {}. Set TMPDIR to a folder that you can write to.",
                                error_text(errno)));
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace memroof::support
