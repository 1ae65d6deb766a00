# Only CUPTI's headers are needed here: the library is found when a recording starts.
if(CUDAToolkit_FOUND)
  find_path(CUPTI_INCLUDE_DIR cupti_pmsampling.h
            HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include
                  ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
endif()
if(NOT CUDAToolkit_FOUND OR NOT CUPTI_INCLUDE_DIR)
  message(NOTICE "memroof: left out recording on NVIDIA GPUs, which needs the CUDA toolkit "
                 "12.6 or later with CUPTI. Reading profiles does not.")
  return()
endif()

memroof_layer(cupti USES ${CMAKE_DL_LIBS})
target_include_directories(memroof_cupti SYSTEM PUBLIC ${CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
