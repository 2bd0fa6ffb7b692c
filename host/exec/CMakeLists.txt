add_library(regwave_launch_file STATIC contents.cpp element.cpp launch_file.cpp launch_writer.cpp)
target_link_libraries(regwave_launch_file PUBLIC regwave_support PRIVATE regwave_llvm)

target_sources(regwave_harness PRIVATE build.cpp command_line.cpp kernel.cpp machine.cpp)
target_link_libraries(regwave_harness PUBLIC regwave_launch_file regwave_services)
set_property(SOURCE build.cpp TARGET_DIRECTORY regwave_harness PROPERTY COMPILE_DEFINITIONS
  REGWAVE_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
