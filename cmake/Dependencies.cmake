# Every library comes from the system; scripts/setup lists the Debian and Ubuntu packages.
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(RapidJSON REQUIRED IMPORTED_TARGET RapidJSON)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
# Its CMake package links the library, yet has every user compile the parser again.
pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
find_library(CSV_LIBRARY csv REQUIRED)

# The CUDA toolkit is optional: without it memroof still reads every file format.
if(MEMROOF_WITH_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
