add_library(regwave_simulator_fixture STATIC fixture.cpp)
target_link_libraries(regwave_simulator_fixture PUBLIC regwave_simulator regwave_testing GTest::gtest)
target_compile_options(regwave_simulator_fixture PRIVATE -O0)

regwave_test(simulator_test
  SOURCES alu_test.cpp compiled_test.cpp coverage_test.cpp cross_lane_test.cpp float8_test.cpp launch_test.cpp matrix_test.cpp
    memory_test.cpp observers_test.cpp timing_test.cpp
  LIBRARIES regwave_simulator_fixture regwave_llvm ${CMAKE_DL_LIBS})

# The other tests run the AVX2 code wherever the CPU has it.
add_test(NAME Simulator.WithoutAvx2 COMMAND simulator_test --gtest_filter=*Alu*:Cross*:Loads*:Matrix*:*halfx2:*doublex1)
set_tests_properties(Simulator.WithoutAvx2 PROPERTIES ENVIRONMENT REGWAVE_PORTABLE=1)
