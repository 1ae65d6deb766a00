#pragma once

// What one call of a kernel, or one step, has to move and compute.

#include <optional>
#include <string>
#include <string_view>

#include "analysis/traffic.hpp"
#include "model/gemm/gemm.hpp"
#include "model/stencil/stencil.hpp"

namespace memroof::analysis::needs {

inline constexpr std::string_view from_footprint = "its footprint";  // an origin

struct Need {
  double bytes = 0;
  std::optional<double> read_bytes;  // none where they were not given
  std::optional<double> write_bytes;
  std::optional<double> flops;
  std::string_view flop_type;  // "fp64"; empty if unknown
  bool on_matrix_units = false;
  Method method = Method::declared;
  std::string origin;  // "needs.toml:3", "aten::addmm"
  std::optional<model::Stencil> stencil;
  bool of_several_kernels = false;  // of like weight, so that it says nothing of any one of them
};

inline Need need_of(double read_bytes, double write_bytes) {
  return {read_bytes + write_bytes, read_bytes, write_bytes};
}

// The narrower operand is widened before it is multiplied.
inline void add_product(Need& need, double flops, DataType a, DataType b) {
  need.flops = flops;
  need.flop_type = a.bits >= b.bits ? a.name : b.name;
  need.on_matrix_units = true;
}

}  // namespace memroof::analysis::needs
