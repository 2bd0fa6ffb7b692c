set(output "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gpu")

# It uses whichever HIP runtime the program brings, so it links none, and binds lazily in case there is none.
add_library(regwave_probe MODULE probe.cpp program_memory.cpp)
target_link_libraries(regwave_probe PRIVATE regwave_hip_headers regwave_launch regwave_llvm)
target_compile_options(regwave_probe PRIVATE -Wno-deprecated-declarations)
target_link_options(regwave_probe PRIVATE LINKER:-z,lazy)
set_target_properties(regwave_probe PROPERTIES PREFIX "" OUTPUT_NAME regwave-probe LIBRARY_OUTPUT_DIRECTORY "${output}")

add_executable(regwave-describe-gpu describe.cpp)
target_link_libraries(regwave-describe-gpu PRIVATE regwave_hip_headers "${REGWAVE_HIP_LIBRARY}")
target_link_options(regwave-describe-gpu PRIVATE LINKER:--enable-new-dtags)
set_target_properties(regwave-describe-gpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${output}")
