regwave_test(report_test SOURCES dashboard_test.cpp report_test.cpp LIBRARIES regwave_report NEEDS regwave_suite)
