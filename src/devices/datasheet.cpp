#include "devices/datasheet.hpp"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "support/embedded_file.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace memroof::devices {

std::span<const support::EmbeddedFile> datasheet_files();

namespace {

// The figures of one group share their origin.
void read_figure_group(const toml::table& group, Datasheet& sheet) {
  ListedFigure origin{.source = group["source"].value_or("")};
  if (const auto how = group["derived"].value<std::string>()) origin = {0, Standing::derived, *how};
  if (const auto why = group["unconfirmed"].value<std::string>()) {
    origin = {0, Standing::unconfirmed, *why};
  }
  for (const auto& [key, node] : group) {
    if (!node.is_number()) continue;
    origin.value = *node.value<double>();
    sheet.figures.emplace(key.str(), origin);
  }
}

Datasheet read_datasheet(const support::EmbeddedFile& file) {
  const toml::table root = toml::parse(file.text, file.path);
  Datasheet sheet{.id = std::filesystem::path(file.path).stem(),
                  .name = root["name"].value_or(""),
                  .vendor = root["vendor"].value_or(""),
                  .arch = root["arch"].value_or(""),
                  .matches = root["matches"].value_or(""),
                  .host_link = root["host_link"].value_or(""),
                  .note = root["note"].value_or("")};
  if (const toml::array* ids = root["chip_ids"].as_array()) {
    for (const toml::node& id : *ids) sheet.chip_ids.push_back(id.value_or(std::int64_t{0}));
  }
  if (const toml::array* archs = root["implied_by"].as_array()) {
    for (const toml::node& arch : *archs) sheet.implied_by.emplace_back(arch.value_or(""));
  }
  for (const toml::node& group : *root["figures"].as_array()) {
    read_figure_group(*group.as_table(), sheet);
  }
  return sheet;
}

}  // namespace

const std::vector<Datasheet>& datasheets() {
  static const std::vector<Datasheet> sheets = [] {
    std::vector<Datasheet> all;
    for (const auto& file : datasheet_files()) all.push_back(read_datasheet(file));
    std::ranges::sort(all, {}, &Datasheet::id);
    return all;
  }();
  return sheets;
}

const Datasheet& datasheet(std::string_view id) {
  const std::string wanted = support::letters_and_digits(id);
  std::vector<std::string_view> known;
  for (const Datasheet& sheet : datasheets()) {
    if (wanted == support::letters_and_digits(sheet.id) ||
        wanted == support::letters_and_digits(sheet.name)) {
      return sheet;
    }
    known.emplace_back(sheet.id);
  }
  if (const Datasheet* sheet = datasheet_named(id)) return *sheet;
  throw support::UserError(
      fmt::format("unknown device '{}'. The known ones are {}. For another, give --peak-bandwidth.",
                  id, fmt::join(known, ", ")));
}

const Datasheet* datasheet_named(std::string_view name) {
  for (const Datasheet& sheet : datasheets()) {
    if (support::Pattern(sheet.matches).found_in(support::trimmed(name))) return &sheet;
  }
  return nullptr;
}

}  // namespace memroof::devices
