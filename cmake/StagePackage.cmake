# CPack runs this on the installed tree, once for each kind of package, before it packs the tree.
cmake_policy(VERSION 3.25)
cmake_path(SET prefix NORMALIZE "${CPACK_TEMPORARY_DIRECTORY}/${CPACK_PACKAGING_INSTALL_PREFIX}")
set(notices ${prefix}/share/doc/memroof/licences)
file(MAKE_DIRECTORY ${notices})

# Copies the notice of the Debian package that owns a file.
function(add_notice_of file)
  # dpkg knows a library by one of /lib and /usr/lib, which are the same folder.
  file(REAL_PATH ${file} file)
  string(REGEX REPLACE "^/usr/" "*/" pattern ${file})
  execute_process(COMMAND dpkg-query --search ${pattern} OUTPUT_VARIABLE owner)
  if(NOT owner MATCHES "^(([^:,]+)(:[a-z0-9]+)?)[:,] ")
    message(FATAL_ERROR "No Debian package owns ${file}, so its licence is unknown.")
  endif()
  set(package ${CMAKE_MATCH_2})
  execute_process(COMMAND dpkg-query --show "--showformat=\${source:Package}=\${source:Version}"
                          ${CMAKE_MATCH_1}
                  OUTPUT_VARIABLE source COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE /usr/share/doc/${package}/copyright ${notices}/${package}.txt)
  file(APPEND ${notices}/${package}.txt "\nThe source code: apt-get source ${source}\n")
endfunction()

function(follow_debian_policy)
  file(RENAME ${prefix}/share/zsh/site-functions ${prefix}/share/zsh/vendor-completions)
  file(COPY_FILE ${prefix}/share/doc/memroof/LICENSE ${prefix}/share/doc/memroof/copyright)
  execute_process(COMMAND gzip -9n ${prefix}/share/man/man1/memroof.1 COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# The tarball has its notices from scripts/bundle_libraries.py.
if(CPACK_GENERATOR STREQUAL DEB)
  foreach(file IN LISTS CPACK_MEMROOF_COMPILED_IN)
    add_notice_of(${file})
  endforeach()
  foreach(file IN LISTS CPACK_MEMROOF_CUDA_LICENCE)
    file(COPY_FILE ${file} ${notices}/cuda-runtime.txt)
  endforeach()
  follow_debian_policy()
endif()
# Whatever the builder's umask, every user can read the result.
execute_process(COMMAND chmod -R u+w,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
