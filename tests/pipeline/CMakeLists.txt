regwave_test(pipeline_test SOURCES allocators_test.cpp drivers_test.cpp LIBRARIES regwave_target
  NEEDS regwave-hipcc regwave-llc)
add_subdirectory(vgpr_arrays)
add_subdirectory(mfma)
add_subdirectory(remat)
