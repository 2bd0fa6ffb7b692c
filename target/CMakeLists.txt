add_library(regwave_target STATIC card.cpp code_object.cpp fat_binary.cpp gpu.cpp kernel_metadata.cpp occupancy.cpp
  source_location.cpp)
target_link_libraries(regwave_target PUBLIC regwave_support PRIVATE regwave_llvm)
