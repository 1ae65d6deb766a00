memroof_layer(record EXCLUDE "^nvidia/(cupti_counters|no_counters)"
              USES memroof_import memroof_metrics
              PRIVATE memroof_monitor Threads::Threads ${CMAKE_DL_LIBS})

if(TARGET memroof_cupti)
  target_sources(memroof_record PRIVATE nvidia/cupti_counters.cpp)
  target_link_libraries(memroof_record PRIVATE memroof_cupti)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_root)
else()
  target_sources(memroof_record PRIVATE nvidia/no_counters.cpp)
endif()
target_compile_definitions(memroof_record PRIVATE MEMROOF_CUDA_ROOT="${cuda_root}")
