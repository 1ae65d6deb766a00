memroof_layer(guest EXCLUDE "^(cuda|hip|opencl)/" USES memroof_spool Threads::Threads ${CMAKE_DL_LIBS})

# A library that lives in other people's programs. It brings its own C++ runtime, because theirs may
# be older, exports only its entry points, and stays loaded because its threads do. Its symbols
# are bound at once, as those threads may be waited for inside dlopen.
function(memroof_guest_module name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  memroof_module(${name} ${sources})
  target_link_libraries(memroof_${name} PRIVATE memroof_guest)
  target_link_options(memroof_${name} PRIVATE -static-libstdc++ LINKER:-z,nodelete,-z,defs,-z,now
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
endfunction()

memroof_guest_module(hip_sites hip)

# Only OpenCL's headers are needed: the program's own loader hands the layer its functions.
find_path(OPENCL_LAYER_INCLUDE_DIR CL/cl_layer.h)
if(OPENCL_LAYER_INCLUDE_DIR)
  memroof_guest_module(opencl_layer opencl)
  target_include_directories(memroof_opencl_layer SYSTEM PRIVATE ${OPENCL_LAYER_INCLUDE_DIR})
  target_compile_definitions(memroof_opencl_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
else()
  message(NOTICE "memroof: left out recording OpenCL programs, which needs CL/cl_layer.h.")
endif()

if(TARGET memroof_cupti)
  memroof_guest_module(cuda_tracer cuda)
  target_link_libraries(memroof_cuda_tracer PRIVATE memroof_cupti)
  add_subdirectory(cuda/footprint)
endif()
