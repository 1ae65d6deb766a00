#include "profile/operator_inputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>

#include "support/text.hpp"

namespace memroof::profile {
namespace {

constexpr std::string_view input_punctuation = ";[{(=";

// Takes "[2,3]" off the front of the text, if it is there. False if it is there and broken.
bool take_extents(std::string_view& text, char open, char close, Extents& extents) {
  if (!text.starts_with(open)) return true;
  const std::size_t end = text.find(close);
  if (end == std::string_view::npos) return false;
  const std::string_view inside = text.substr(1, end - 1);
  text.remove_prefix(end + 1);
  if (inside.empty()) return true;
  return std::ranges::all_of(support::split(inside, ','), [&](std::string_view field) {
    field = support::trimmed(field);
    const auto [stop, error] =
        std::from_chars(field.data(), field.data() + field.size(), extents.emplace_back());
    return error == std::errc() && stop == field.data() + field.size();
  });
}

std::optional<OperatorInput> parse_input(std::string_view text) {
  OperatorInput input{.type = std::string(text.substr(0, text.find_first_of(input_punctuation)))};
  text.remove_prefix(input.type.size());
  if (!take_extents(text, '[', ']', input.dims) || !take_extents(text, '{', '}', input.strides))
    return std::nullopt;
  while (text.starts_with('(')) {
    if (!take_extents(text, '(', ')', input.members.emplace_back())) return std::nullopt;
  }
  if (text.empty()) return input;
  if (!text.starts_with('=')) return std::nullopt;
  input.value = text.substr(1);
  return input;
}

}  // namespace

std::optional<std::uint32_t> element_bytes(std::string_view type) {
  using Size = std::pair<std::string_view, std::uint32_t>;
  static constexpr auto sizes = std::to_array<Size>({{"f64", 8},
                                                     {"f32", 4},
                                                     {"f16", 2},
                                                     {"bf16", 2},
                                                     {"f8", 1},
                                                     {"i64", 8},
                                                     {"i32", 4},
                                                     {"i16", 2},
                                                     {"i8", 1},
                                                     {"u64", 8},
                                                     {"u32", 4},
                                                     {"u16", 2},
                                                     {"u8", 1},
                                                     {"bool", 1},
                                                     {"c32", 4},
                                                     {"c64", 8},
                                                     {"c128", 16}});
  const auto* const found = std::ranges::find(sizes, type, &Size::first);
  return found == sizes.end() ? std::nullopt : std::optional(found->second);
}

std::string format_inputs(std::span<const OperatorInput> inputs) {
  std::string text;
  const auto out = std::back_inserter(text);
  for (const OperatorInput& input : inputs) {
    if (&input != inputs.data()) text += "; ";
    text.append(input.type, 0, input.type.find_first_of(input_punctuation));
    if (!input.dims.empty()) fmt::format_to(out, "[{}]", fmt::join(input.dims, ","));
    if (!input.strides.empty()) fmt::format_to(out, "{{{}}}", fmt::join(input.strides, ","));
    for (const Extents& member : input.members) fmt::format_to(out, "({})", fmt::join(member, ","));
    if (!input.value.empty()) text.append("=").append(input.value, 0, input.value.find(';'));
  }
  return text;
}

std::optional<std::vector<OperatorInput>> parse_inputs(std::string_view text) {
  std::vector<OperatorInput> inputs;
  if (text.empty()) return inputs;
  for (const std::string_view field : support::split(text, ';')) {
    auto input = parse_input(support::trimmed(field));
    if (!input) return std::nullopt;
    inputs.push_back(std::move(*input));
  }
  return inputs;
}

}  // namespace memroof::profile
