#pragma once

#include <array>

#include "cupti/api.hpp"
#include "guest/cuda/launch_picker.hpp"
#include "guest/cuda/size_signature.hpp"
#include "spool/records.hpp"

namespace memroof::guest {

// The driver's calls that launch one kernel. The runtime's launches go through them too.
inline constexpr std::array<CUpti_CallbackId, 6> launch_callbacks{
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz};

// One such call, read from inside its callback.
class LaunchCall {
 public:
  LaunchCall(CUpti_CallbackId callback, const CUpti_CallbackData& data);

  [[nodiscard]] const LaunchPicker::Identity& identity() const { return identity_; }
  [[nodiscard]] const KernelArguments& arguments() const { return arguments_; }
  [[nodiscard]] CUcontext context() const { return context_; }
  [[nodiscard]] std::string arch() const;

  // Whether the call only adds a node to a graph, and so runs nothing.
  [[nodiscard]] bool is_captured() const;

  // The launch as the trace would give it, apart from its name and times.
  [[nodiscard]] spool::Kernel record() const;

  void wait_for_device() const;

 private:
  template <typename Config>
  void read_shape(const Config& config);

  LaunchPicker::Identity identity_;
  CUcontext context_;
  KernelArguments arguments_;
  CUstream stream_ = nullptr;
  std::uint32_t correlation_;
};

}  // namespace memroof::guest
