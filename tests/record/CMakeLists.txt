memroof_tests(LAYERS record)
