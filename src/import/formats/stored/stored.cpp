// memroof's own .memroof files.

#include "import/database_file.hpp"
#include "import/format.hpp"
#include "profile/store.hpp"

namespace memroof::import::stored {
namespace {

bool recognises(const InputFile& file) { return profile::starts_a_profile(file.head); }

std::vector<Part> read(const Request& request) {
  std::vector<Part> parts;
  parts.reserve(request.files.size());
  for (const auto& file : request.files) {
    parts.push_back({file.path, profile::load(open_database(file.path))});
  }
  return parts;
}

}  // namespace

extern const Format format{"memroof profiles", recognises, read};

}  // namespace memroof::import::stored
