#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace memroof {

// The type of an array's elements.
struct DataType {
  std::string_view name;  // as reports and the ceilings document spell it: "fp16", "int4"
  int bits = 0;
  int exponent_bits = 0;  // given only for the types of Element; 0 for an integer

  [[nodiscard]] constexpr double bytes() const { return bits / 8.0; }
};

// The types that memroof's own kernels compute in.
enum class Element { f64, f32, tf32, f16, bf16, f8, i8, i32 };

constexpr DataType type_of(Element element) {
  constexpr std::array<DataType, 8> types{{{"fp64", 64, 11},
                                           {"fp32", 32, 8},
                                           {"tf32", 32, 8},
                                           {"fp16", 16, 5},
                                           {"bf16", 16, 8},
                                           {"fp8", 8, 4},
                                           {"int8", 8},
                                           {"int32", 32}}};
  return types[static_cast<std::size_t>(element)];
}

constexpr int bytes_of(Element element) { return type_of(element).bits / 8; }

}  // namespace memroof
