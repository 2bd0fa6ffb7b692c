add_library(regwave_fuzz STATIC
  arrays.cpp builder.cpp calls.cpp campaign.cpp control_flow.cpp cross_lane.cpp expression.cpp floats.cpp generator.cpp
  integer_operations.cpp integers.cpp lds.cpp matrix.cpp pressure.cpp reduce.cpp stores.cpp values.cpp)
target_link_libraries(regwave_fuzz PUBLIC regwave_harness)
# The compiler under test takes nearly all of a campaign's time, so more would only slow the build.
target_compile_options(regwave_fuzz PRIVATE -O1)
