# NVIDIA's driver and CUPTI in one library, and a program that uses them, so that the launcher and
# the real tracer run where there is no GPU.
add_library(standin_cuda SHARED driver.cpp activity.cpp counters.cpp managed_memory.cpp recording.cpp)
memroof_configure(standin_cuda)
target_include_directories(standin_cuda PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(standin_cuda SYSTEM PUBLIC ${CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(standin_cuda PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})
set_target_properties(standin_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

add_executable(standin_program program.cpp)
memroof_configure(standin_program)
target_link_libraries(standin_program PRIVATE standin_cuda ${CMAKE_DL_LIBS})
