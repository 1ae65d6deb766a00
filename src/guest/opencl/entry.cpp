#include <algorithm>
#include <cstddef>
#include <string_view>

#include "guest/opencl/next.hpp"
#include "guest/runtime/attach.hpp"
#include "guest/runtime/session.hpp"

namespace layer = memroof::guest::opencl;

// The loader calls these for each library in OPENCL_LAYERS.
extern "C" __attribute__((visibility("default"))) cl_int
clGetLayerInfo(cl_layer_info param_name, std::size_t param_value_size, void* param_value,
               std::size_t* param_value_size_ret) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  constexpr std::string_view name = "memroof";
  constexpr cl_layer_info layer_name = 0x4241;  // CL_LAYER_NAME, which older headers lack
  if (param_name == layer_name) {
    return layer::answer(name.data(), name.size() + 1, param_value_size, param_value,
                         param_value_size_ret);
  }
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return layer::answer(&version, sizeof version, param_value_size, param_value,
                       param_value_size_ret);
}

extern "C" __attribute__((visibility("default"))) cl_int
clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
            const cl_icd_dispatch** layer_dispatch_ret) {
  static cl_icd_dispatch table{};
  // We call only what OpenCL 1.0 has, unless the program has called more.
  constexpr std::size_t least_entries =
      offsetof(cl_icd_dispatch, clEnqueueTask) / sizeof(void*) + 1;
  if (num_entries < least_entries || target_dispatch == nullptr || num_entries_ret == nullptr ||
      layer_dispatch_ret == nullptr) {
    return CL_INVALID_VALUE;
  }
  // A second loader in the process would have the layer call itself, or the first one's driver.
  if (layer::next.clGetDeviceInfo != nullptr) return CL_INVALID_OPERATION;
  const std::size_t entries = std::min<std::size_t>(num_entries, sizeof table / sizeof(void*));
  std::memcpy(&layer::next, target_dispatch, entries * sizeof(void*));
  table = layer::next;
  layer::intercept_queues(table);
  layer::intercept_commands(table);
  *num_entries_ret = static_cast<cl_uint>(entries);
  *layer_dispatch_ret = &table;
  return CL_SUCCESS;
}

void memroof_attach(const char* control_folder, const char* /*cupti*/) {
  memroof::guest::Session::attach(control_folder, {});
}

bool memroof_is_recording() {
  const auto* session = memroof::guest::Session::current();
  return session != nullptr && session->recording();
}
