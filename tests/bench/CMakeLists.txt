get_property(backends GLOBAL PROPERTY MEMROOF_MODULES)
list(FILTER backends INCLUDE REGEX "^memroof_bench_")
memroof_tests(LAYERS bench model RUNS ${backends})
