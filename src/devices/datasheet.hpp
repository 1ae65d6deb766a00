#pragma once

// The built-in table of devices, from data/devices/<id>.toml.

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace memroof::devices {

enum class Standing : std::uint8_t { sourced, derived, unconfirmed };

struct ListedFigure {
  double value = 0;
  Standing standing = Standing::sourced;
  std::string source;  // where it was found, how it was derived, or why it is in doubt
};

struct Datasheet {
  std::string id;  // what --device takes
  std::string name;
  std::string vendor;
  std::string arch;
  std::string matches;  // a regular expression for the names that drivers and files give it
  std::vector<std::int64_t> chip_ids;
  // The architectures, early steppings among them, that have so few parts that an input which gives
  // nothing else may be taken for this one.
  std::vector<std::string> implied_by;
  std::string host_link;  // "PCIe 5 x16"; empty where the GPU shares the CPU's memory
  std::string note;
  std::map<std::string, ListedFigure, std::less<>> figures;  // keyed as in devices/properties.hpp
};

const std::vector<Datasheet>& datasheets();

// Ignores case and punctuation. Throws UserError, which lists the known ids.
const Datasheet& datasheet(std::string_view id);

// The entry for a name that a driver or a file gives, or null.
const Datasheet* datasheet_named(std::string_view name);

}  // namespace memroof::devices
