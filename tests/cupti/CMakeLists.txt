if(TARGET memroof_cupti AND NOT MEMROOF_SANITIZE)
  add_executable(cupti_plans plans.cpp)
  memroof_configure(cupti_plans)
  target_link_libraries(cupti_plans PRIVATE memroof_cupti memroof_metrics)
  memroof_python_tests(Cupti)
  set_property(TEST Cupti.versions APPEND PROPERTY ENVIRONMENT
               CXX=${CMAKE_CXX_COMPILER} CUDA_INCLUDE=${CUDAToolkit_INCLUDE_DIR})
endif()
