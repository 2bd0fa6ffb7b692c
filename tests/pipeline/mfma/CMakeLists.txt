regwave_test(mfma_test SOURCES choice_test.cpp figures_test.cpp results_test.cpp shapes.cpp
  LIBRARIES regwave_simulator_fixture NEEDS regwave-hipcc regwave-llc)
