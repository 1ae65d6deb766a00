memroof_tests(LAYERS support RUNS memroof)

set(standin_cuda_folder "")
if(TARGET standin_program)
  add_dependencies(cli_tests standin_program)
  set(standin_cuda_folder $<TARGET_FILE_DIR:standin_program>)
endif()
target_compile_definitions(cli_tests PRIVATE STANDIN_CUDA_FOLDER="${standin_cuda_folder}")

set(opencl_programs "")
if(TARGET opencl_commands)
  add_dependencies(cli_tests layerless_loader opencl_commands opencl_traffic)
  set(opencl_programs ${PROJECT_BINARY_DIR})
endif()
target_compile_definitions(cli_tests PRIVATE OPENCL_PROGRAMS_ROOT="${opencl_programs}")

add_dependencies(cli_tests hip_extension hip_roctx)
target_compile_definitions(cli_tests PRIVATE STANDIN_HIP_FOLDER="${PROJECT_BINARY_DIR}/tests/hip")
