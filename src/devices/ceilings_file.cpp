#include "devices/ceilings_file.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "support/error.hpp"
#include "support/pending_file.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace memroof::devices {
namespace {

std::optional<std::filesystem::path> user_cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return cache;
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home != '\0') return std::filesystem::path(home) / ".cache";
  return std::nullopt;
}

}  // namespace

Ceilings load_ceilings(const std::filesystem::path& file) {
  return ceilings_from_json(support::read_text_file(file, "a ceilings file"), file);
}

std::optional<std::filesystem::path> ceilings_cache_path(std::string_view device_uuid) {
  std::string key = support::letters_and_digits(device_uuid);
  if (key.starts_with("gpu")) key.erase(0, 3);
  const auto folder = user_cache_folder();
  if (key.empty() || !folder) return std::nullopt;
  return *folder / "memroof" / "ceilings" / (key + ".json");
}

std::optional<Ceilings> cached_ceilings(std::string_view device_uuid) {
  const auto file = ceilings_cache_path(device_uuid);
  std::error_code unreadable;
  if (!file || !std::filesystem::exists(*file, unreadable)) return std::nullopt;
  return load_ceilings(*file);
}

std::optional<std::filesystem::path> cache_ceilings(const Ceilings& ceilings) {
  auto file = ceilings_cache_path(ceilings.device_uuid);
  if (!file) return std::nullopt;
  Ceilings older;
  try {
    older = cached_ceilings(ceilings.device_uuid).value_or(Ceilings{});
  } catch (const support::UserError&) {  // NOLINT(bugprone-empty-catch): measuring again mends it
  }
  constexpr const char* remedy = "; set XDG_CACHE_HOME to a folder that you can write";
  std::error_code error;
  std::filesystem::create_directories(file->parent_path(), error);
  if (error) throw support::UserError(*file, error.message() + remedy);
  // A recording may read the file at any moment, so it is replaced in one step.
  support::PendingFile draft(*file, support::Overwrite::replace);
  std::ofstream stream(draft.temporary());
  stream << ceilings_to_json(merged(older, ceilings));
  if (!stream.flush()) throw support::UserError(*file, support::error_text(errno) + remedy);
  draft.commit();
  return file;
}

}  // namespace memroof::devices
