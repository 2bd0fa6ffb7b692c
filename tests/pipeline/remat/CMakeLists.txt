regwave_test(remat_test
  SOURCES ../vgpr_arrays/programs.cpp pass_test.cpp random_test.cpp rules_test.cpp
  LIBRARIES regwave_simulator regwave_llvm ${CMAKE_DL_LIBS}
  NEEDS regwave-hipcc regwave-llc)
