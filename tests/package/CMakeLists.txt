regwave_test(package_test SOURCES package_test.cpp LIBRARIES regwave_api NEEDS regwave_installed host_fixtures)
target_compile_definitions(package_test PRIVATE REGWAVE_CMAKE="${CMAKE_COMMAND}" REGWAVE_CTEST="${CMAKE_CTEST_COMMAND}")

# Never built. It gives clang-tidy and editors the example's flags.
add_library(regwave_example OBJECT EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/examples/tally/budget.cpp")
target_link_libraries(regwave_example PRIVATE regwave_api)
