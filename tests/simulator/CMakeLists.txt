regwave_test(simulator_test
  SOURCES fixture.cpp launch_test.cpp
  LIBRARIES regwave_simulator regwave_llvm)
