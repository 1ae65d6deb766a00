memroof_tests(LAYERS analysis guest import RUNS memroof)

if(NOT MEMROOF_SANITIZE AND TARGET sanitizer_program)
  memroof_python_tests(Footprints)
endif()
