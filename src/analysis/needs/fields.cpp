#include "analysis/needs/fields.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "model/extents.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::analysis::needs {
namespace {

std::string plain_key(std::string_view key) {
  std::string plain = support::lower_case(key);
  std::ranges::replace(plain, '-', '_');
  return plain;
}

// "4,026,531,840" and "1 024 MB" lose their separators. Any other comma stays, and is refused.
std::string ungrouped(std::string_view typed) {
  static const support::Pattern grouped(R"(^[1-9]\d{0,2}([,_ ']\d{3})+(\.\d+)? *[A-Za-z]*$)");
  std::string text(support::trimmed(typed));
  if (grouped.found_in(text)) {
    std::erase_if(text, [](char c) { return c == ',' || c == '_' || c == ' ' || c == '\''; });
  }
  return text;
}

std::optional<double> number_in(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  if (const auto* real = node.as_floating_point()) return real->get();
  const std::string text = ungrouped(node.value_or(""));
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

bool is_count(std::optional<double> number) {
  return number >= 0 && number <= model::most_bytes && std::floor(*number) == *number;
}

}  // namespace

Fields::Fields(const std::filesystem::path& file, const toml::node& node, std::string_view name,
               std::string_view keys)
    : file_(&file), node_(&node), name_(name) {
  const auto allowed = support::split(keys, ' ');
  if (!node.is_table()) {
    fail(fmt::format("{} must be a table, with keys out of {}.", name, fmt::join(allowed, ", ")));
  }
  for (const auto& [typed, value] : *node.as_table()) {
    std::string key = plain_key(typed.str());
    if (key == "kernels" || key == "steps") key.pop_back();
    const std::size_t key_line = typed.source().begin.line;
    if (std::ranges::count(allowed, key) == 0) {
      throw support::UserError(file, key_line,
                               fmt::format("{} has no key '{}'. Its keys are {}.", name,
                                           typed.str(), fmt::join(allowed, ", ")));
    }
    if (!nodes_.emplace(key, &value).second) {
      throw support::UserError(
          file, key_line, fmt::format("'{}' is given in two spellings. Use one of them.", key));
    }
  }
}

void Fields::fail(std::string_view message) const {
  throw support::UserError(*file_, line(), message);
}

void Fields::fail(const std::string& key, std::string_view problem) const {
  throw support::UserError(*file_, nodes_.at(key)->source().begin.line,
                           fmt::format("{}: {}", key, problem));
}

template <typename Work>
auto Fields::at(const std::string& key, Work work) const {
  try {
    return work();
  } catch (const support::UserError& error) {
    fail(key, error.what());
  }
}

void Fields::require(std::string_view keys) const {
  for (const std::string_view key : support::split(keys, ' ')) {
    if (!has(std::string(key))) fail(fmt::format("{} lacks '{}'.", name_, key));
  }
}

std::optional<std::string> Fields::text(const std::string& key) const {
  if (!has(key)) return std::nullopt;
  auto value = nodes_.at(key)->value<std::string>();
  if (!value || value->empty()) fail(key, "give some text in quotes.");
  return value;
}

std::optional<bool> Fields::flag(const std::string& key) const {
  if (!has(key)) return std::nullopt;
  if (const auto value = nodes_.at(key)->value<bool>()) return value;
  const std::string word = support::lower_case(nodes_.at(key)->value_or(""));
  if (word != "true" && word != "false") fail(key, "give true or false.");
  return word == "true";
}

std::optional<double> Fields::number(const std::string& key) const {
  constexpr double largest = 1e30;
  if (!has(key)) return std::nullopt;
  const auto value = number_in(*nodes_.at(key));
  if (value >= 0 && value <= largest) return value;
  fail(key, "give a number from 0 to 1e30, such as 2.5e9.");
}

std::optional<double> Fields::bytes(const std::string& key) const {
  if (!has(key)) return std::nullopt;
  const auto typed = nodes_.at(key)->value<std::string>();
  const double value =
      typed ? at(key, [&] { return support::parse_bytes(ungrouped(*typed)); }) : *number(key);
  if (value > model::most_bytes) fail(key, "it is too large: the limit is 2^53 bytes.");
  // "4.026" can only be a count of bytes written with a point between the thousands.
  if (value < 1000 && std::floor(value) != value) {
    fail(key, "bytes are whole. Give a unit, as in \"4.5 GB\", or leave out the separators.");
  }
  return value;
}

std::optional<std::int64_t> Fields::count(const std::string& key) const {
  if (!has(key)) return std::nullopt;
  const auto value = number_in(*nodes_.at(key));
  if (!is_count(value)) fail(key, "give a whole number from 0 to 2^53.");
  return static_cast<std::int64_t>(*value);
}

std::optional<DataType> Fields::type(const std::string& key) const {
  const auto spelling = text(key);
  if (!spelling) return std::nullopt;
  return at(key, [&] { return model::data_type(*spelling); });
}

std::vector<std::int64_t> Fields::extents(const std::string& key) const {
  const toml::node& node = *nodes_.at(key);
  if (const auto typed = node.value<std::string>()) {
    return at(key, [&] { return model::parse_extents(*typed, "it"); });
  }
  std::vector<std::int64_t> extents;
  const auto add = [&](const toml::node& element) {
    const auto value = number_in(element);
    if (!is_count(value) || value == 0) fail(key, "give whole numbers from 1 to 2^53.");
    extents.push_back(static_cast<std::int64_t>(*value));
  };
  if (!node.is_array()) {
    add(node);
  } else {
    for (const toml::node& element : *node.as_array()) add(element);
  }
  if (extents.empty() || extents.size() > 3) fail(key, "give one to three numbers.");
  return extents;
}

std::vector<Fields> Fields::tables(const std::string& key, std::string_view keys) const {
  std::vector<Fields> found;
  if (!has(key)) return found;
  const toml::node& node = *nodes_.at(key);
  const std::string name = "a " + key;
  if (!node.is_array()) return {Fields(*file_, node, name, keys)};
  for (const toml::node& element : *node.as_array())
    found.emplace_back(*file_, element, name, keys);
  return found;
}

}  // namespace memroof::analysis::needs
