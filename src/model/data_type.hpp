#pragma once

#include <optional>
#include <string_view>

#include "vocabulary/data_type.hpp"

namespace memroof::model {

// Takes the spellings of C++, NumPy and PyTorch in any letter case: f64, double, c10::BFloat16.
std::optional<DataType> find_data_type(std::string_view spelling);

// The same, but throws a UserError that lists the types.
DataType data_type(std::string_view spelling);

// Beyond this a double no longer counts single bytes, and no memory is as large.
inline constexpr double most_bytes = 0x1p53;

}  // namespace memroof::model
