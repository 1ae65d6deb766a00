# AddressSanitizer and UBSan on all C and C++ code, the injected libraries included.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "MEMROOF_SANITIZE needs Clang. Use: cmake --preset sanitize")
endif()

# Vendors' functions are declared with plain integers for their enums, which the check of function
# types would report. The other checks left out are slow to compile, and add little to
# AddressSanitizer; the fuzzers have them all.
set(sanitize -fsanitize=address,undefined -fno-sanitize=function,vptr,null,alignment,object-size
             -fno-sanitize-recover=all)

# The runtime is a shared library, so an injected library can bring it into a program that was built
# without it, such as clpeak. The heap is not checked in such a program; stacks and globals are.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET runtime PARENT_PATH runtime_folder)
add_compile_options(${sanitize} -gline-tables-only
                    -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/tests/sanitizers/ignorelist.txt)
add_link_options(${sanitize} -shared-libsan LINKER:-rpath,${runtime_folder})
# GCC's name for it, which Clang 19 does not define.
add_compile_definitions(__SANITIZE_ADDRESS__ _GLIBCXX_ASSERTIONS)

# Every program carries the options, so they hold however a test starts it.
set(MEMROOF_SANITIZER_REPORTS ${PROJECT_BINARY_DIR}/sanitizer-reports)
add_library(sanitizer_options OBJECT tests/sanitizers/options.c)
target_compile_definitions(sanitizer_options PRIVATE REPORTS="${MEMROOF_SANITIZER_REPORTS}")
link_libraries($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:sanitizer_options>>)
