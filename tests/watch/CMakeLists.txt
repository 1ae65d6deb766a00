# These tests are in Python, which has terminals and HTTP at hand.
memroof_python_tests(Watch)
