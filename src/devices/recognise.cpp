#include "devices/recognise.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "devices/properties.hpp"

namespace memroof::devices {
namespace {

bool is_implied(const Datasheet& sheet, const Reported& reported) {
  return std::ranges::count(sheet.implied_by, reported.arch) > 0;
}

bool fits_arch(const Datasheet& sheet, const Reported& reported) {
  return sheet.arch == reported.arch || is_implied(sheet, reported);
}

const Datasheet* sheet_with_chip_id(const Reported& reported) {
  const auto id = reported.properties.find(property::chip_id);
  if (id == reported.properties.end()) return nullptr;
  for (const Datasheet& sheet : datasheets()) {
    const auto is_it = [&](std::int64_t own) { return static_cast<double>(own) == id->second; };
    if (std::ranges::any_of(sheet.chip_ids, is_it)) return &sheet;
  }
  return nullptr;
}

Datasheet common_ground(const std::vector<const Datasheet*>& sheets) {
  Datasheet common = *sheets.front();
  for (const Datasheet* other : sheets) {
    if (other->id != common.id) common.id = common.name = "";
    if (other->host_link != common.host_link) common.host_link.clear();
    std::erase_if(common.figures, [&](const auto& entry) {
      const auto theirs = other->figures.find(entry.first);
      return theirs == other->figures.end() || theirs->second.value != entry.second.value;
    });
  }
  return common;
}

// AMD's files often give only the architecture. Most architectures cover many parts that are not in
// the table, and so imply none.
std::optional<Datasheet> sheet_of_family(const Reported& reported) {
  const auto implied = [&](const Datasheet& sheet) { return is_implied(sheet, reported); };
  if (std::ranges::none_of(datasheets(), implied)) return {};
  std::vector<const Datasheet*> family;
  std::vector<const Datasheet*> same_size;
  const auto units = reported.properties.find(property::compute_units);
  for (const Datasheet& sheet : datasheets()) {
    if (!fits_arch(sheet, reported)) continue;
    family.push_back(&sheet);
    if (units != reported.properties.end() &&
        sheet.figures.at(property::compute_units).value == units->second) {
      same_size.push_back(&sheet);
    }
  }
  if (!same_size.empty()) return common_ground(same_size);
  Datasheet common = common_ground(family);
  common.figures.erase(property::compute_units);
  common.figures.erase(property::shader_engines);
  common.id = common.name = "";
  return common;
}

// A name such as "NVIDIA A100-SXM4-80GB MIG 3g.40gb" ends in a slice's memory, which is a number of
// eighths of the whole GPU's. It has as many of the memory's channels, and of L2.
std::optional<Datasheet> sheet_of_slice(std::string_view whole_name, std::string_view slice) {
  const Datasheet* whole = datasheet_named(whole_name);
  double gibibytes = 0;
  const std::string_view size = slice.substr(slice.rfind('.') + 1);
  std::from_chars(size.data(), size.data() + size.size(), gibibytes);
  if (whole == nullptr || !whole->figures.contains(property::memory_bytes)) return {};
  const double share =
      std::round(8 * std::ldexp(gibibytes, 30) / whole->figures.at(property::memory_bytes).value) /
      8;
  if (share <= 0 || share > 1) return {};
  Datasheet sheet = *whole;
  sheet.figures.erase(property::compute_units);
  for (const char* key :
       {property::hbm_peak_bytes_per_s, property::memory_bytes, property::l2_bytes}) {
    const auto figure = sheet.figures.find(key);
    if (figure == sheet.figures.end()) continue;
    figure->second.value *= share;
    figure->second.source += ", for a MIG slice with " + std::to_string(std::lround(8 * share)) +
                             " eighths of the memory";
  }
  return sheet;
}

}  // namespace

std::optional<Datasheet> recognise(const Reported& reported) {
  const std::string_view name = reported.name;
  if (const std::size_t at = name.find(" MIG "); at != name.npos)
    return sheet_of_slice(name.substr(0, at), name.substr(at));
  for (const Datasheet* sheet : {sheet_with_chip_id(reported), datasheet_named(reported.name)}) {
    if (sheet != nullptr && (reported.arch.empty() || fits_arch(*sheet, reported))) return *sheet;
  }
  return sheet_of_family(reported);
}

Reported as_named(const Reported& reported, const Datasheet& sheet) {
  if (const auto own = recognise(reported); own && own->id == sheet.id) return reported;
  Reported named{.vendor = sheet.vendor, .name = sheet.name, .arch = sheet.arch};
  const auto units = reported.properties.find(property::compute_units);
  const auto per_die = sheet.figures.find(property::units_per_die);
  if (units != reported.properties.end() && per_die != sheet.figures.end() &&
      units->second < sheet.figures.at(property::compute_units).value &&
      reported.arch == sheet.arch && std::fmod(units->second, per_die->second.value) == 0) {
    named.properties.insert(*units);
  }
  return named;
}

}  // namespace memroof::devices
