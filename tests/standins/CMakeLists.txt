if(TARGET memroof_cuda_tracer)
  add_subdirectory(nvidia)
endif()

add_library(standin_nvml SHARED nvml/nvml.cpp)
memroof_configure(standin_nvml)
set_target_properties(standin_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
