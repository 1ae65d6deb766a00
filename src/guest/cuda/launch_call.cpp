#include "guest/cuda/launch_call.hpp"

#include <string_view>

#include "guest/cuda/driver_call.hpp"

namespace memroof::guest {

LaunchCall::LaunchCall(CUpti_CallbackId callback, const CUpti_CallbackData& data)
    : context_(data.context), correlation_(data.correlationId) {
  identity_.mangled_name = data.symbolName != nullptr ? data.symbolName : "(unnamed)";
  MEMROOF_CUPTI(cuptiGetDeviceId, context_, &identity_.device);
  if (callback == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
      callback == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz) {
    const auto& params = *static_cast<const cuLaunchKernelEx_params*>(data.functionParams);
    arguments_ = {params.f, params.kernelParams, params.extra};
    if (params.config != nullptr) read_shape(*params.config);
  } else {
    // The other calls' parameters all begin like these.
    const auto& params = *static_cast<const cuLaunchCooperativeKernel_params*>(data.functionParams);
    const bool cooperative = callback == CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel ||
                             callback == CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz;
    arguments_ = {params.f, params.kernelParams,
                  cooperative
                      ? nullptr
                      : static_cast<const cuLaunchKernel_params*>(data.functionParams)->extra};
    read_shape(params);
  }
  if (stream_ == nullptr && std::string_view(data.functionName).ends_with("_ptsz")) {
    stream_ = CU_STREAM_PER_THREAD;
  }
}

template <typename Config>
void LaunchCall::read_shape(const Config& config) {
  identity_.grid = {config.gridDimX, config.gridDimY, config.gridDimZ};
  identity_.block = {config.blockDimX, config.blockDimY, config.blockDimZ};
  identity_.dynamic_shared_bytes = config.sharedMemBytes;
  stream_ = config.hStream;
}

std::string LaunchCall::arch() const {
  const auto device = static_cast<CUdevice>(identity_.device);
  int major = 0;
  int minor = 0;
  MEMROOF_DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                 device);
  MEMROOF_DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                 device);
  return "sm_" + std::to_string(10 * major + minor);
}

bool LaunchCall::is_captured() const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return !MEMROOF_DRIVER(cuStreamIsCapturing, stream_, &status) ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

spool::Kernel LaunchCall::record() const {
  // A launch may name its code by either kind of handle.
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    if (!MEMROOF_DRIVER(cuFuncGetAttribute, &value, which, arguments_.function)) {
      MEMROOF_DRIVER(cuKernelGetAttribute, &value, which,
                     reinterpret_cast<CUkernel>(arguments_.function),
                     static_cast<CUdevice>(identity_.device));
    }
    return static_cast<std::uint32_t>(value);
  };
  spool::Kernel kernel{
      .device = identity_.device, .correlation = correlation_, .grid = identity_.grid};
  MEMROOF_CUPTI_FUNCTION(cuptiGetStreamIdEx)(context_, stream_, 0, &kernel.stream);
  for (std::size_t axis = 0; axis < kernel.block.size(); ++axis) {
    kernel.block[axis] = static_cast<std::uint16_t>(identity_.block[axis]);
  }
  kernel.registers = static_cast<std::uint16_t>(attribute(CU_FUNC_ATTRIBUTE_NUM_REGS));
  kernel.shared_bytes =
      identity_.dynamic_shared_bytes + attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  kernel.scratch_bytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  return kernel;
}

void LaunchCall::wait_for_device() const { MEMROOF_DRIVER(cuCtxSynchronize); }

}  // namespace memroof::guest
