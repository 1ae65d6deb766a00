#include "cli/help/files.hpp"

#include <stdexcept>
#include <string>

namespace memroof::cli::help {

std::string_view help_file(std::string_view name) {
  const std::string path = std::string("data/help/").append(name);
  for (const support::EmbeddedFile& file : help_files()) {
    if (file.path == path) return file.text;
  }
  throw std::logic_error(path + " is not built in");
}

}  // namespace memroof::cli::help
