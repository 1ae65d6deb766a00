memroof_tests(LAYERS analysis guest import)

# Python cannot load a library that was built with a sanitizer.
if(NOT MEMROOF_SANITIZE)
  memroof_python_tests(Sites)
endif()
