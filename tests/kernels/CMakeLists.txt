regwave_test(suite_test SOURCES suite_test.cpp LIBRARIES regwave_check regwave_harness NEEDS regwave_suite)
# The tests are listed after each link, and the catalogue decides which there are.
set_property(TARGET suite_test PROPERTY LINK_DEPENDS "${REGWAVE_DATA_DIRECTORY}/kernels/catalogue.json")

add_executable(regwave-delete-waits delete_waits.cpp survivors.cpp)
target_link_libraries(regwave-delete-waits PRIVATE regwave_direct_device regwave_testing)
add_dependencies(regwave-delete-waits regwave_suite)
add_test(NAME Suite.DeletedWaitsAreReported COMMAND regwave-delete-waits stock all stencil gemm_f16 calls)
