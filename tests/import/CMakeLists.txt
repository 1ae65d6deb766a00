memroof_tests(LAYERS import LIBRARIES ZLIB::ZLIB RUNS memroof)
memroof_python_tests(Import)
