#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "import/text/records.hpp"

namespace memroof::import::text {

bool has_fields(const Fields& fields, std::span<const std::string_view> names);

// In any letter case, with '_', '-' and ' ' alike.
bool same_column_name(std::string_view a, std::string_view b);

// The separator under which `line` holds all the names, if any. `fields` then has the line's
// fields.
std::optional<char> header_separator(std::string_view line, std::span<const std::string_view> names,
                                     Fields& fields, bool may_be_aligned = false);

}  // namespace memroof::import::text
