regwave_test(support_test SOURCES support_test.cpp LIBRARIES regwave_support)
