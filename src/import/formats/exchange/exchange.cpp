// memroof's CSV exchange layout: activity.csv, and beside it samples.csv and optional files.

#include <map>
#include <set>

#include "import/format.hpp"
#include "import/formats/exchange/fields.hpp"
#include "import/text/table.hpp"

namespace memroof::import::exchange {
namespace {

// In the order in which they must be read. Side tables with files of their own count on from the
// last.
enum class Role : std::uint8_t { metadata, activity, host, counters, samples, first_side_table };

const std::vector<std::string_view>& role_words() {
  static const auto words = [] {
    std::vector<std::string_view> all{"metadata", "activity", "host", "counters", "samples"};
    std::ranges::copy(profile::tables_with_own_csv_file(), std::back_inserter(all));
    return all;
  }();
  return words;
}

std::string_view word_of(Role role) { return role_words().at(static_cast<std::size_t>(role)); }

std::optional<Role> role_by_content(const InputFile& file) {
  for (auto role = static_cast<std::size_t>(Role::first_side_table); role < role_words().size();
       ++role) {
    const bool named_so = file.name.ends_with(fmt::format("{}.csv", role_words()[role]));
    if (named_so && text::has_columns(file, {"id"})) return static_cast<Role>(role);
  }
  if (!text::has_columns(file, {"start_ns", "end_ns"})) {
    if (text::has_columns(file, {"scope", "id", "key", "value"})) return Role::metadata;
    if (text::has_columns(file, {"launch", "pass", "duration_ns"})) return Role::counters;
    return std::nullopt;
  }
  if (text::has_columns(file, {"start_ns", "span", "thread"})) return Role::host;
  if (text::has_columns(file, {"start_ns", "kind"}) || file.name.ends_with("activity.csv")) {
    return Role::activity;
  }
  if (text::has_columns(file, {"start_ns", "name"})) return std::nullopt;
  const bool names_a_counter = file.head.find("__") != std::string::npos;
  if (names_a_counter || file.name.find("samples") != std::string::npos) return Role::samples;
  return std::nullopt;
}

// A neighbour with a main file's name is read even if it is empty or cut off, and so reported.
std::optional<Role> role_of_neighbour(const InputFile& file) {
  if (const auto role = role_by_content(file)) return role;
  if (file.name.ends_with("activity.csv")) return Role::activity;
  if (file.name.ends_with("samples.csv")) return Role::samples;
  return std::nullopt;
}

// What tells a folder's recordings apart: "a-" of "a-activity.csv" and of "a-samples.csv".
std::string prefix_of(const InputFile& file, Role role) {
  return file.name.substr(0, file.name.rfind(word_of(role)));
}

using Files = std::multimap<Role, const InputFile*>;

// Neighbours supply only the roles that the user's own files leave open.
void add_neighbours(Files& files, std::string_view prefix,
                    const std::vector<InputFile>& neighbours) {
  const Files given = files;
  std::set<std::string_view> names;  // a file and its gzipped twin have one name
  for (const auto& file : neighbours) {
    const auto role = role_of_neighbour(file);
    if (role && !given.contains(*role) && prefix_of(file, *role) == prefix &&
        names.insert(file.name).second) {
      files.emplace(*role, &file);
    }
  }
}

std::map<std::string, Files> recordings_in(const Request& request,
                                           const std::vector<InputFile>& neighbours) {
  std::map<std::string, Files> recordings;
  std::vector<std::pair<Role, const InputFile*>> companions;
  for (const auto& file : request.files) {
    const Role role = *role_by_content(file);
    if (role != Role::activity) {
      companions.emplace_back(role, &file);
      continue;
    }
    const auto prefix = prefix_of(file, role);
    recordings[recordings.contains(prefix) ? file.path.string() : prefix].emplace(role, &file);
  }
  const bool one_recording = recordings.size() == 1;
  for (const auto& [role, file] : companions) {
    (one_recording ? recordings.begin()->second : recordings[prefix_of(*file, role)])
        .emplace(role, file);
  }
  for (auto& [prefix, files] : recordings) add_neighbours(files, prefix, neighbours);
  return recordings;
}

Part read_recording(const Files& files) {
  Recording recording;
  std::vector<std::function<void(const std::filesystem::path&, Recording&)>> readers{
      read_metadata, read_activity, read_host, read_counters, read_samples};
  profile::for_each_table(recording.builder.profile, [&]<typename Row>(std::vector<Row>& rows) {
    if constexpr (profile::table_of<Row>.has_own_csv_file()) {
      readers.emplace_back(
          [&](const auto& path, Recording& into) { read_side_table(path, into, rows); });
    }
  });
  for (const auto& [role, file] : files)
    readers.at(static_cast<std::size_t>(role))(file->path, recording);
  const auto main = files.find(files.contains(Role::activity) ? Role::activity : Role::samples);
  return {main->second->path, recording.finish()};
}

bool recognises(const InputFile& file) { return role_by_content(file).has_value(); }

std::vector<Part> read(const Request& request) {
  const auto neighbours = request.neighbours();
  std::vector<Part> parts;
  for (const auto& [prefix, files] : recordings_in(request, neighbours)) {
    if (files.contains(Role::activity) || files.contains(Role::samples))
      parts.push_back(read_recording(files));
  }
  return parts;
}

}  // namespace

extern const Format format{"CSV exchange folders (activity.csv, samples.csv)", recognises, read};

}  // namespace memroof::import::exchange
