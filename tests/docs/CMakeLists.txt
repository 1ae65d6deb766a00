memroof_python_tests(Docs)
