#include "import/sites/torch_inputs.hpp"

#include <algorithm>
#include <array>

namespace memroof::import::sites {
namespace {

std::string_view unified_type(std::string_view type) {
  using Words = std::pair<std::string_view, std::string_view>;
  static constexpr auto types = std::to_array<Words>({{"Scalar", "scalar"},
                                                      {"ScalarList", "scalar"},
                                                      {"c10::BFloat16", "bf16"},
                                                      {"float", "f32"},
                                                      {"c10::Half", "f16"},
                                                      {"double", "f64"},
                                                      {"long int", "i64"},
                                                      {"long", "i64"},
                                                      {"__int64", "i64"},
                                                      {"int", "i32"},
                                                      {"short int", "i16"},
                                                      {"short", "i16"},
                                                      {"signed char", "i8"},
                                                      {"unsigned char", "u8"},
                                                      {"short unsigned int", "u16"},
                                                      {"unsigned int", "u32"},
                                                      {"long unsigned int", "u64"},
                                                      {"c10::complex<c10::Half>", "c32"},
                                                      {"c10::complex<float>", "c64"},
                                                      {"c10::complex<double>", "c128"},
                                                      {"TensorList", "list"}});
  if (type.starts_with("c10::Float8")) return "f8";
  const auto* const found = std::ranges::find(types, type, &Words::first);
  return found == types.end() ? type : found->second;
}

}  // namespace

std::string describe_inputs(std::vector<profile::OperatorInput> inputs) {
  for (auto& input : inputs) {
    input.type = std::string(unified_type(input.type));
    if (input.type != "scalar") input.value.clear();
  }
  return profile::format_inputs(inputs);
}

}  // namespace memroof::import::sites
