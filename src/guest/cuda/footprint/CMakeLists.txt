# Only Compute Sanitizer's headers are needed here: the library is found when a recording starts.
set(fetched ${PROJECT_SOURCE_DIR}/build-sanitizer-api)
find_path(SANITIZER_INCLUDE_DIR sanitizer_patching.h
          HINTS ${CUDAToolkit_BIN_DIR}/../compute-sanitizer/include ${CUDAToolkit_INCLUDE_DIRS}
                ${fetched}/compute-sanitizer/include ${fetched}/nvidia/cu13/include)
if(NOT SANITIZER_INCLUDE_DIR OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(NOTICE "memroof: left out footprint mode, which needs nvcc and Compute Sanitizer's "
                 "headers. scripts/setup-sanitizer-api fetches those.")
  return()
endif()

# A library of its own, since some of those headers have the names of CUPTI's.
memroof_layer(footprint USES memroof_guest)
set_target_properties(memroof_footprint PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(memroof_footprint SYSTEM PRIVATE ${SANITIZER_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(memroof_cuda_tracer PRIVATE memroof_footprint)
target_compile_definitions(memroof_cuda_tracer PRIVATE MEMROOF_HAS_SANITIZER)

set(patch ${PROJECT_BINARY_DIR}/${MEMROOF_MODULE_DIR}/footprint_patch.fatbin)
if(CMAKE_CUDA_HOST_COMPILER)
  set(host_compiler -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()
add_custom_command(
  OUTPUT ${patch}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${host_compiler} --fatbin --compile-as-tools-patch
          -arch=all-major -Wno-deprecated-gpu-targets -I${SANITIZER_INCLUDE_DIR}
          -I${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR}/patch.cu -o ${patch}
  DEPENDS patch.cu ../../footprint/sector_map.hpp)
add_custom_target(footprint_patch DEPENDS ${patch})
add_dependencies(memroof_cuda_tracer footprint_patch)
install(FILES ${patch} DESTINATION ${MEMROOF_MODULE_DIR})
