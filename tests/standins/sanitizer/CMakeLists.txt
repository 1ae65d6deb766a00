add_library(standin_sanitizer SHARED sanitizer.cpp)
memroof_configure(standin_sanitizer)
target_include_directories(standin_sanitizer SYSTEM PUBLIC ${SANITIZER_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})

# The tracer reads real machine code.
set(kernels ${PROJECT_SOURCE_DIR}/benchmarks/gpu/programs/footprints.cu)
if(CMAKE_CUDA_HOST_COMPILER)
  set(host_compiler -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()
add_custom_command(OUTPUT kernels.cubin DEPENDS ${kernels}
                   COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${host_compiler} -cubin -lineinfo -arch=sm_90 ${kernels} -o kernels.cubin)

add_executable(sanitizer_program program.cpp kernels.cubin)
memroof_configure(sanitizer_program)
target_link_libraries(sanitizer_program PRIVATE standin_sanitizer ${CMAKE_DL_LIBS})
