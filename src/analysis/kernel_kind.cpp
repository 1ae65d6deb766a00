#include "analysis/kernel_kind.hpp"

#include "support/demangle.hpp"
#include "support/pattern.hpp"
#include "vocabulary/collective.hpp"

namespace memroof::analysis {

bool is_collective(std::string_view name) {
  // In the function's own name, not in its template or parameter types.
  static const support::Pattern own_name(R"(^(?:[^<(]|\(anonymous namespace\)|<unnamed>)*)");
  return names_a_collective(own_name.groups_in(support::without_template_return_type(name)).at(0));
}

bool is_fusable_operator(std::string_view name) {
  static const support::Pattern by_rows(
      R"(^(void )?(at::native::|\(anonymous namespace\)::).*((?i:softmax)|nll_loss|(layer|rms)_norm))");
  return author_of(name) == Author::framework || by_rows.found_in(name);
}

Author author_of(std::string_view name) {
  static const support::Pattern simple_operator(
      R"(^(void )?(cupy_|\(anonymous namespace\)::elementwise_kernel_with_index)"
      R"(|at::native::(\(anonymous namespace\)::)?)"
      R"((\w*elementwise_kernel|CatArrayBatchedCopy|reduce_kernel|multi_tensor_apply_kernel)))");
  static const support::Pattern library(
      // The vendors' libraries, whose kernels begin with a family's name or lie in its namespace.
      R"(^(void )?(nvjet_|sm\d+_xmma_|(maxwell|volta|turing|ampere|hopper)_\w*(gemm|cudnn)|Cijk_)"
      R"(|(MIOpen|miopen|igemm_|__amd_rocclr_|rocblas_|cudnn|cublas|cusparse|cutlass|fmha_)\w*)"
      R"(|(gemv2[NT]|gemvNSP|gemmSN_[NT]+|gemmk1|splitKreduce|dot|nrm2|reduce_1Block)_kernel\w*<)"
      R"(|(at|at_cuda_detail|cub|thrust|rocprim|ck|flash|flashinfer|pytorch_flash|cask\w*)::)"
      // What torch.compile and XLA generate.
      R"(|triton_(poi|red|per|tem|for)_|(loop|input|gemm)_\w*fusion|wrapped_[a-z]|fusion_\d))"
      R"(|^_ZN\d+cutlass_|\bcublas[A-Z]\w+Params|\binternal::gemvx::|\(anonymous namespace\)::softmax_warp_)");
  const bool fused = name.find("Fused") != name.npos;
  if (simple_operator.found_in(name) && !fused) return Author::framework;
  return library.found_in(name) ? Author::library : Author::user;
}

}  // namespace memroof::analysis
