file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(memroof ${sources})
memroof_configure(memroof)
memroof_embed(memroof memroof::cli::help::help_files ${PROJECT_SOURCE_DIR}/data/help/*)
target_compile_definitions(memroof PRIVATE MEMROOF_VERSION="${PROJECT_VERSION}")
list(TRANSFORM MEMROOF_LAYERS PREPEND memroof_ OUTPUT_VARIABLE layers)
target_link_libraries(memroof PRIVATE CLI11::CLI11 ${layers})
set_target_properties(memroof PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The tarball brings libraries in the modules' folder. The older kind of run path also serves the
# modules and those libraries' own needs, and a cluster's LD_LIBRARY_PATH does not override it.
set_target_properties(memroof PROPERTIES INSTALL_RPATH $ORIGIN/../${MEMROOF_MODULE_DIR}
                      INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
target_link_options(memroof PRIVATE LINKER:--disable-new-dtags)

get_property(modules GLOBAL PROPERTY MEMROOF_MODULES)
if(modules)
  add_dependencies(memroof ${modules})
endif()
install(TARGETS memroof RUNTIME DESTINATION bin)
