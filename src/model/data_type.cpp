#include "model/data_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/error.hpp"
#include "support/text.hpp"

namespace memroof::model {
namespace {

struct SpelledType {
  DataType type;
  std::string_view spellings;  // in lower case, without punctuation
};

constexpr std::array<SpelledType, 14> spelled_types{{
    {{"fp64", 64}, "fp64 f64 float64 double"},
    {{"fp32", 32}, "fp32 f32 float32 float single tf32"},
    {{"fp16", 16}, "fp16 f16 float16 half"},
    {{"bf16", 16}, "bf16 bfloat16"},
    {{"fp8", 8},
     "fp8 f8 float8 bf8 e4m3 e5m2 fp8e4m3 fp8e5m2 float8e4m3 float8e4m3fn float8e4m3fnuz "
     "float8e5m2 float8e5m2fnuz float8e8m0fnu"},
    {{"fp6", 6}, "fp6 f6"},
    {{"fp4", 4}, "fp4 f4 float4 e2m1"},
    {{"int64", 64}, "int64 i64 uint64 u64 long longint longlong unsignedlong longunsignedint"},
    {{"int32", 32}, "int32 i32 uint32 u32 int unsignedint"},
    {{"int16", 16}, "int16 i16 uint16 u16 short shortint unsignedshort shortunsignedint"},
    {{"int8", 8}, "int8 i8 uint8 u8 char signedchar unsignedchar byte bool"},
    {{"int4", 4}, "int4 i4 uint4 u4"},
    {{"complex64", 64}, "complex64 complexfloat"},
    {{"complex128", 128}, "complex128 complexdouble"},
}};

}  // namespace

std::optional<DataType> find_data_type(std::string_view spelling) {
  const std::string word =
      support::letters_and_digits(spelling.substr(spelling.find_last_of(".:") + 1));
  for (const auto& [type, spellings] : spelled_types) {
    if (std::ranges::count(support::split(spellings, ' '), word) > 0) return type;
  }
  return std::nullopt;
}

DataType data_type(std::string_view spelling) {
  if (const auto type = find_data_type(spelling)) return *type;
  throw support::UserError(fmt::format(
      "'{}' is not a type. Use f64, f32, f16, bf16, fp8, fp6, fp4, int64, int32, int16, int8, "
      "int4, complex64 or complex128.",
      spelling));
}

}  // namespace memroof::model
