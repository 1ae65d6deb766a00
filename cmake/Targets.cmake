# The build tree mirrors an install, so the program finds its modules the same way in both.
set(MEMROOF_MODULE_DIR lib/memroof)

# Gives a target the project's include root and warnings.
function(memroof_configure target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
  set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
  if(MEMROOF_WARNINGS_AS_ERRORS)
    list(APPEND warnings -Werror)
  endif()
  # GCC 12 and 13 raise these two falsely inside std::string and std::optional when optimising.
  list(APPEND warnings $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
endfunction()

# memroof_layer(NAME [EXCLUDE regex] [USES layer-or-library...] [PRIVATE library...])
# Builds every .cpp below the current folder into the library memroof_NAME.
function(memroof_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "USES;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCLUDE}")
  endif()
  add_library(memroof_${name} STATIC ${sources})
  memroof_configure(memroof_${name})
  target_link_libraries(memroof_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

# memroof_module(NAME SOURCE...): lib/memroof/libmemroof_NAME.so, which is loaded at run time.
function(memroof_module name)
  add_library(memroof_${name} MODULE ${ARGN})
  memroof_configure(memroof_${name})
  set_target_properties(memroof_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MEMROOF_MODULE_DIR}
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  # Unused parts of a static C++ runtime would ask for a later glibc than the rest needs.
  target_link_options(memroof_${name} PRIVATE LINKER:--gc-sections)
  set_property(GLOBAL APPEND PROPERTY MEMROOF_MODULES memroof_${name})
  install(TARGETS memroof_${name} LIBRARY DESTINATION ${MEMROOF_MODULE_DIR})
endfunction()

# memroof_embed(TARGET FUNCTION GLOB) builds the matching text files into TARGET as
#   std::span<const memroof::support::EmbeddedFile> FUNCTION();
# FUNCTION is a qualified name, which the target's own code declares.
function(memroof_embed target function pattern)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(path IN LISTS files)
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
    file(READ ${path} text)
    string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  string(REGEX MATCH "^(.*)::([^:]+)$" _ ${function})
  set(namespace ${CMAKE_MATCH_1})
  set(leaf ${CMAKE_MATCH_2})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${leaf}.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${leaf}.cpp)
endfunction()
