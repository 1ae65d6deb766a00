find_package(rapidcheck REQUIRED)
memroof_tests(LAYERS analysis guest import report LIBRARIES rapidcheck)
target_sources(properties_tests PRIVATE any_profile.cpp figures.cpp property.cpp)
