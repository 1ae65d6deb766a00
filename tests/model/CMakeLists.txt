memroof_tests(LAYERS model RUNS memroof)

# The models against what an H100 measured on the cases that they were not built from.
add_test(NAME ModelAccuracy WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B benchmarks/gpu/models.py $<TARGET_FILE:memroof>
                 examples/h100-ceilings.json tests/fixtures/h100)
