#pragma once

// Typed access to a TOML table. Everything here throws UserError, with file and line.

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/chip.hpp"
#include "support/error.hpp"

namespace memroof::metrics::fields {

inline Place place_of(const toml::node& node) {
  const auto& source = node.source();
  return {source.path ? *source.path : "", source.begin.line};
}

[[noreturn]] inline void refuse(const toml::node& node, std::string_view message) {
  const Place place = place_of(node);
  throw support::UserError(place.file, place.line, message);
}

inline const toml::table& table(const toml::node& node) {
  if (!node.is_table()) refuse(node, "a table is expected here");
  return *node.as_table();
}

inline const toml::array& array(const toml::node& node) {
  if (!node.is_array()) refuse(node, "a list in brackets is expected here");
  return *node.as_array();
}

// Line breaks and runs of spaces become one space.
inline std::string text(const toml::node& node) {
  if (!node.is_string()) refuse(node, "text in quotes is expected here");
  std::string flowed;
  for (const char c : node.as_string()->get()) {
    const bool space = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (!space || !flowed.ends_with(' ')) flowed += space ? ' ' : c;
  }
  return flowed;
}

inline std::vector<std::string> texts(const toml::node& node) {
  std::vector<std::string> all;
  for (const toml::node& item : array(node)) all.push_back(text(item));
  return all;
}

inline void allow_only(const toml::table& owner, std::initializer_list<std::string_view> keys) {
  for (const auto& [key, node] : owner) {
    if (std::ranges::find(keys, key.str()) != keys.end()) continue;
    refuse(node, fmt::format("unknown key '{}'; the keys here are {}", key.str(),
                             fmt::join(keys.begin(), keys.end(), ", ")));
  }
}

// Each leaves `into` alone if the key is absent.
inline void read(const toml::table& owner, std::string_view key, std::string& into) {
  if (const toml::node* node = owner.get(key)) into = text(*node);
}

inline void read(const toml::table& owner, std::string_view key, std::vector<std::string>& into) {
  if (const toml::node* node = owner.get(key)) into = texts(*node);
}

inline void read(const toml::table& owner, std::string_view key, bool& into) {
  const toml::node* node = owner.get(key);
  if (node == nullptr) return;
  if (!node->is_boolean()) refuse(*node, "true or false is expected here");
  into = node->as_boolean()->get();
}

// Calls `visit(name, node)` for each entry of a subtable, in the file's order.
template <typename Visit>
void each_entry(const toml::table& owner, std::string_view key, Visit visit) {
  const toml::node* section = owner.get(key);
  if (section == nullptr) return;
  std::vector<std::pair<std::string, const toml::node*>> entries;
  for (const auto& [name, node] : table(*section)) entries.emplace_back(name.str(), &node);
  std::ranges::sort(entries, {},
                    [](const auto& entry) { return entry.second->source().begin.line; });
  for (const auto& [name, node] : entries) visit(name, *node);
}

}  // namespace memroof::metrics::fields
