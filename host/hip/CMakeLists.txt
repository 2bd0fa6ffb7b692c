include(Exports.cmake)

# `regwave exec` serves kernels too, without HIP.
add_library(regwave_services STATIC device_printf.cpp services.cpp)
target_link_libraries(regwave_services PUBLIC regwave_simulator PRIVATE regwave_llvm)

add_library(regwave_hip SHARED
  allocation.cpp binary.cpp copy.cpp device.cpp digests.cpp errors.cpp launch.cpp modules.cpp occupancy.cpp
  runtime.cpp saved_launch.cpp streams.cpp)
target_link_libraries(regwave_hip PUBLIC regwave_hip_headers PRIVATE regwave_launch_file regwave_run regwave_services regwave_llvm)
target_include_directories(regwave_hip PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(regwave_hip PRIVATE -Wno-deprecated-declarations)
target_link_options(regwave_hip PRIVATE LINKER:-Bsymbolic LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(regwave_hip PROPERTIES SOVERSION ${REGWAVE_HIP_MAJOR})

regwave_hip_exports(regwave_hip "${REGWAVE_HIP_LIBRARY}")
regwave_hip_error_names(error_names.inc "${REGWAVE_HIP_INCLUDE_DIR}/hip/hip_runtime_api.h")
