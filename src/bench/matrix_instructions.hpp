#pragma once

// The 16 x 16 matrix instructions that reach each CDNA chip's peak.

#include <algorithm>
#include <array>
#include <string_view>

#include "vocabulary/data_type.hpp"

namespace memroof::bench {

struct MatrixInstruction {
  std::string_view arch;
  Element type = Element::f16;
  int operand_bytes = 16;    // of each matrix, in each of a wave's 64 lanes
  std::string_view builtin;  // after "__builtin_amdgcn_mfma_"; empty if it is only imitated
  std::string_view operand;  // its type in OpenCL C
  int modifiers = 3;         // further arguments, all 0
  int scale = 1;             // gfx942's fp8 values are half those of the same bits elsewhere

  [[nodiscard]] constexpr int depth() const { return 4 * operand_bytes / bytes_of(type); }
};

inline constexpr auto matrix_instructions = std::to_array<MatrixInstruction>({
    {"gfx90a", Element::f64, 8, "f64_16x16x4f64", "double"},
    {"gfx90a", Element::f32, 4, "f32_16x16x4f32", "float"},
    {"gfx90a", Element::f16, 8, "f32_16x16x16f16", "half4"},
    {"gfx90a", Element::bf16, 8, "f32_16x16x16bf16_1k", "short4"},
    {"gfx90a", Element::i8, 4, "i32_16x16x16i8", "int"},
    {"gfx942", Element::f64, 8, "f64_16x16x4f64", "double"},
    {"gfx942", Element::f32, 4, "f32_16x16x4f32", "float"},
    {"gfx942", Element::tf32, 8, "f32_16x16x8_xf32", "float2"},
    {"gfx942", Element::f16, 8, "f32_16x16x16f16", "half4"},
    {"gfx942", Element::bf16, 8, "f32_16x16x16bf16_1k", "short4"},
    {"gfx942", Element::f8, 8, "f32_16x16x32_fp8_fp8", "long", 3, 4},
    {"gfx942", Element::i8, 8, "i32_16x16x32_i8", "long"},
    {"gfx950", Element::f64, 8, "f64_16x16x4f64", "double"},
    {"gfx950", Element::f32, 4, "f32_16x16x4f32", "float"},
    {"gfx950", Element::f16, 16, "f32_16x16x32_f16", "half8"},
    {"gfx950", Element::bf16, 16, "f32_16x16x32_bf16", "bf16x8"},
    {"gfx950", Element::f8, 32, "scale_f32_16x16x128_f8f6f4", "int8", 6},
    {"gfx950", Element::i8, 16, "i32_16x16x64_i8", "int4"},
});

// Where the chip has none, the result has no `builtin`.
constexpr MatrixInstruction matrix_instruction(std::string_view arch, Element type) {
  const auto* found = std::ranges::find_if(matrix_instructions, [&](const auto& instruction) {
    return instruction.arch == arch && instruction.type == type;
  });
  return found == matrix_instructions.end() ? MatrixInstruction{.type = type} : *found;
}

}  // namespace memroof::bench
