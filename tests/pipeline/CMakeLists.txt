regwave_test(pipeline_test SOURCES allocators_test.cpp drivers_test.cpp LIBRARIES regwave_target
  NEEDS regwave-hipcc regwave-llc)
regwave_test(hip_5_2_test SOURCES hip_5_2_test.cpp LIBRARIES regwave_llvm NEEDS regwave)
target_include_directories(hip_5_2_test SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}/pipeline/hip_5_2/include")
regwave_test(plan_test SOURCES plan_test.cpp LIBRARIES regwave_plan NEEDS regwave-hipcc)
add_subdirectory(vgpr_arrays)
add_subdirectory(mfma)
add_subdirectory(remat)
