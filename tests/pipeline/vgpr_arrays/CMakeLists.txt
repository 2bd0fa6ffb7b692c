regwave_test(vgpr_arrays_test
  SOURCES generator.cpp ir_test.cpp objects_test.cpp programs.cpp random_test.cpp
  LIBRARIES regwave_simulator regwave_llvm ${CMAKE_DL_LIBS}
  NEEDS regwave-hipcc regwave-llc)
