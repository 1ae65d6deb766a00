#include "metrics/catalog.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <span>

#include "metrics/chip.hpp"
#include "metrics/definition/chip_file.hpp"
#include "metrics/definition/counter_names.hpp"
#include "metrics/definition/link.hpp"
#include "support/embedded_file.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/text_file.hpp"

namespace memroof::metrics {

std::span<const support::EmbeddedFile> metric_files();

namespace {

constexpr std::string_view root_chip = "common";

std::filesystem::path configuration_folder() {
  const char* config = std::getenv("XDG_CONFIG_HOME");
  if (config != nullptr && *config != 0) return std::filesystem::path(config) / "memroof/metrics";
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : std::filesystem::path(home) / ".config/memroof/metrics";
}

std::vector<std::filesystem::path> toml_files_at(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    if (entry.path().extension() == ".toml") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

struct Catalog::Files {
  std::vector<ChipFile> all;  // of those with one id, the first defines the chip and the rest add
  std::map<std::string, std::shared_ptr<const Chip>, std::less<>> linked;
  std::vector<CounterNames> mentioned;  // by vendor
  std::once_flag scanned;

  // The files that make up a chip, from the most general on.
  [[nodiscard]] std::vector<const ChipFile*> lineage(std::string_view id) const {
    std::vector<const ChipFile*> files;
    for (const ChipFile* child = nullptr; !id.empty(); child = files.front(), id = child->extends) {
      std::vector<const ChipFile*> own;
      for (const ChipFile& file : all) {
        if (file.id == id) own.push_back(&file);
      }
      if (own.empty()) {
        if (child == nullptr) break;
        throw support::UserError(child->path, fmt::format("it extends the unknown chip '{}'", id));
      }
      if (std::ranges::count(files, own.front()) > 0) {
        throw support::UserError(child->path, "it extends itself, directly or through others");
      }
      files.insert(files.begin(), own.begin(), own.end());
    }
    return files;
  }
};

Catalog::Catalog(std::shared_ptr<Files> files) : files_(std::move(files)) {}

Catalog Catalog::built_in() {
  auto files = std::make_shared<Files>();
  for (const auto& file : metric_files())
    files->all.emplace_back(std::string(file.path), file.text);
  return Catalog(std::move(files));
}

Catalog Catalog::load(const std::vector<std::filesystem::path>& extra) {
  Catalog catalog = built_in();
  std::vector<ChipFile>& all = catalog.files_->all;
  const std::size_t built_in_count = all.size();
  std::vector<std::filesystem::path> places = extra;
  std::error_code unreadable;
  if (const auto folder = configuration_folder();
      std::filesystem::is_directory(folder, unreadable)) {
    places.insert(places.begin(), folder);
  }
  for (const auto& place : places) {
    for (const auto& path : toml_files_at(place))
      all.emplace_back(path, support::read_toml_file(path, "a metrics file"));
  }
  // A mistake shows at once, and not only on the day that its chip is used.
  for (const ChipFile& file : std::span(all).subspan(built_in_count)) {
    if (catalog.files_->lineage(file.id).front()->id != root_chip) {
      throw support::UserError(
          file.path, fmt::format("say which chip it adds to (chip = \"...\") or, for a new chip, "
                                 "builds on (extends = \"...\"); the chips are {}",
                                 fmt::join(built_in().chip_ids(), ", ")));
    }
    static_cast<void>(catalog.chip(file.id));
  }
  return catalog;
}

std::shared_ptr<const Chip> Catalog::chip(std::string_view id) const {
  if (const auto known = files_->linked.find(id); known != files_->linked.end()) {
    return known->second;
  }
  const std::vector<const ChipFile*> lineage = files_->lineage(id);
  if (lineage.empty()) return nullptr;
  auto chip = std::make_shared<Chip>();
  for (const ChipFile* file : lineage) file->apply_to(*chip);
  link_chip(*chip);
  return files_->linked[std::string(id)] = std::move(chip);
}

std::shared_ptr<const Chip> Catalog::chip_for(std::string_view vendor,
                                              std::string_view arch) const {
  std::string_view id = root_chip;
  for (const ChipFile& file : files_->all) {
    if (!vendor.empty() && file.vendor == vendor && id == root_chip) id = file.id;
  }
  for (const ChipFile& file : files_->all) {
    if (std::ranges::count(file.archs, arch) > 0) id = file.id;
  }
  return chip(id);
}

std::shared_ptr<const Chip> Catalog::chip_with(const std::vector<std::string>& counters) const {
  // The chip furthest from the base is the most particular.
  const ChipFile* best = nullptr;
  std::size_t best_depth = 0;
  for (const ChipFile& file : files_->all) {
    if (file.recognised_by.empty()) continue;
    const support::Pattern pattern(file.recognised_by);
    const auto points_here = [&](const std::string& name) { return pattern.found_in(name); };
    const std::size_t depth = files_->lineage(file.id).size();
    if (depth <= best_depth || std::ranges::none_of(counters, points_here)) continue;
    best = &file;
    best_depth = depth;
  }
  return best == nullptr ? nullptr : chip(best->id);
}

// Searches the files' words, which is far quicker than compiling every chip.
bool Catalog::uses_counter(std::string_view name) const {
  std::call_once(files_->scanned, [&] {
    for (const ChipFile& base : files_->all) {
      if (base.vendor.empty()) continue;
      Chip rules;
      base.apply_to(rules);
      CounterNames& names = files_->mentioned.emplace_back(rules);
      for (const ChipFile& file : files_->all) {
        if (std::ranges::count(files_->lineage(file.id), &base) > 0 || file.id == root_chip) {
          names.add_all_in(file.text);
        }
      }
    }
  });
  const std::string counter(name);
  return std::ranges::any_of(files_->mentioned, [&](const CounterNames& names) {
    return names.find(counter).has_value();
  });
}

std::vector<std::string> Catalog::chip_ids() const {
  std::vector<std::string> ids;
  for (const ChipFile& file : files_->all) {
    if (std::ranges::count(ids, file.id) == 0) ids.push_back(file.id);
  }
  return ids;
}

}  // namespace memroof::metrics
