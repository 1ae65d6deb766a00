# The .deb, or with MEMROOF_BUNDLE the tarball. scripts/package builds them and the wheel, and
# docs/guide/install.md describes them.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME memroof-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The memroof authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

# Depends is read from the binaries, which load CUDA, ROCm and drivers only when they are there.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, pocl-opencl-icd")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
For an unmodified CUDA, OpenCL or ROCm program, memroof says how many bytes
each kernel and copy moved, how near that is to the limit, why, and what a
fix could save. It also reads the files of NVIDIA's and AMD's profilers.]])

# Code of others that is compiled in. The package that owns each file gives its licence.
set(CPACK_MEMROOF_COMPILED_IN
    ${CLI11_CONFIG} ${Eigen3_CONFIG} ${fmt_CONFIG} ${nlohmann_json_CONFIG}
    ${RapidJSON_INCLUDEDIR}/rapidjson/reader.h ${tomlplusplus_LINK_LIBRARIES} ${tomlplusplus_CONFIG}
    ${IBERTY_LIBRARY} ${PROTOZERO_INCLUDE_DIR}/protozero/pbf_reader.hpp)
if(OPENCL_HPP_DIR)
  list(APPEND CPACK_MEMROOF_COMPILED_IN ${OPENCL_HPP_DIR}/CL/opencl.hpp)
endif()
# NVIDIA's installers and its Python wheels keep the licence of the CUDA runtime in the toolkit.
if(TARGET memroof_bench_cuda)
  file(GLOB CPACK_MEMROOF_CUDA_LICENCE ${CUDAToolkit_BIN_DIR}/../EULA.txt
       ${CUDAToolkit_BIN_DIR}/../dist-info/nvidia_cuda_runtime*/licenses/License.txt)
  if(NOT CPACK_MEMROOF_CUDA_LICENCE)
    list(APPEND CPACK_MEMROOF_COMPILED_IN ${CUDA_cudart_static_LIBRARY})
  endif()
endif()

if(MEMROOF_BUNDLE)
  set(CPACK_GENERATOR TGZ)
  install(CODE "execute_process(COMMAND python -B [[${PROJECT_SOURCE_DIR}/scripts/bundle_libraries.py]]
                                        \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\"
                                        [[${CPACK_MEMROOF_COMPILED_IN};${CPACK_MEMROOF_CUDA_LICENCE}]]
                                COMMAND_ERROR_IS_FATAL ANY)")
endif()

set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/StagePackage.cmake)
include(CPack)
