regwave_test(target_test SOURCES binaries_test.cpp occupancy_test.cpp LIBRARIES regwave_target)
