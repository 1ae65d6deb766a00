memroof_layer(report EXCLUDE "^watch/prometheus/"
              USES memroof_profile memroof_analysis
              PRIVATE nlohmann_json::nlohmann_json PkgConfig::tomlplusplus ZLIB::ZLIB ${CMAKE_DL_LIBS})
memroof_embed(memroof_report memroof::report::diagnostic_files ${PROJECT_SOURCE_DIR}/data/diagnostics.toml)

# The HTML page is bundled from web/. Where warnings are errors, so is having to leave it out.
set(web ${PROJECT_SOURCE_DIR}/web)
set(work ${PROJECT_BINARY_DIR}/web)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)
add_custom_command(
  OUTPUT ${work}/built
  BYPRODUCTS ${work}/page_template.cpp
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${web} -DWORK=${work} -DFOR_TESTS=$<BOOL:${BUILD_TESTING}>
          -DREQUIRED=${MEMROOF_WARNINGS_AS_ERRORS} -P ${CMAKE_CURRENT_SOURCE_DIR}/html/embed_page.cmake
  DEPENDS ${web_sources} ${web}/build.js ${web}/package-lock.json html/embed_page.cmake
  COMMENT "Bundling the HTML page"
  VERBATIM)
add_custom_target(html_page DEPENDS ${work}/built)
add_dependencies(memroof_report html_page)
target_sources(memroof_report PRIVATE ${work}/page_template.cpp)
set_source_files_properties(${work}/page_template.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)

# prometheus-cpp brings a web server with it, which only `watch --prometheus` should have to load.
pkg_check_modules(prometheus QUIET IMPORTED_TARGET prometheus-cpp-pull)
if(prometheus_FOUND)
  memroof_module(prometheus watch/prometheus/server.cpp)
  target_link_libraries(memroof_prometheus PRIVATE PkgConfig::prometheus)
else()
  message(NOTICE "memroof: left out 'watch --prometheus', which needs prometheus-cpp.")
endif()
