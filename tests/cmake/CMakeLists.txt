regwave_test(layers_test SOURCES layers_test.cpp)
target_compile_definitions(layers_test PRIVATE REGWAVE_CMAKE="${CMAKE_COMMAND}" REGWAVE_GENERATOR="${CMAKE_GENERATOR}")
