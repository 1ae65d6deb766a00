memroof_layer(bench EXCLUDE "^(cuda|opencl)/" USES memroof_devices
              PRIVATE memroof_model memroof_monitor ${CMAKE_DL_LIBS})

# Each back end is a module, so that the program starts where its driver is missing.
if(NOT MEMROOF_SANITIZE)  # the sanitizers do not reach into what nvcc compiles
  add_subdirectory(cuda)
endif()
add_subdirectory(opencl)
