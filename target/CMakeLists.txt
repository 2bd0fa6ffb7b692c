add_library(regwave_target STATIC gpu.cpp occupancy.cpp)
target_link_libraries(regwave_target PUBLIC regwave_support PRIVATE regwave_llvm)
