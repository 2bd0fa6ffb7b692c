regwave_test(suite_test SOURCES suite_test.cpp LIBRARIES regwave_check regwave_harness NEEDS regwave_suite)
# The tests are listed after each link, and the catalogue decides which there are.
set_property(TARGET suite_test PROPERTY LINK_DEPENDS "${REGWAVE_DATA_DIRECTORY}/kernels/catalogue.json")
