add_library(regwave_api SHARED api.cpp)
target_include_directories(regwave_api PUBLIC include)
target_link_libraries(regwave_api PRIVATE regwave_harness)
target_compile_options(regwave_api PRIVATE -O1)
target_link_options(regwave_api PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
# Not in lib/regwave/: a user's program would then find the drop-in HIP runtime on its run path.
set_target_properties(regwave_api PROPERTIES
  OUTPUT_NAME regwave SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
configure_file(include/regwave/regwave.h "${PROJECT_BINARY_DIR}/include/regwave/regwave.h" COPYONLY)
