if(NOT MEMROOF_SANITIZE)
  memroof_python_tests(Python)
endif()
