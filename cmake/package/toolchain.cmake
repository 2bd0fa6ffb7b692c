# Builds a project's HIP language with regwave:
#   cmake --toolchain PREFIX/lib/cmake/regwave/toolchain.cmake ...
get_filename_component(_regwave_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
# This is regwave-hipcc. CMake refuses a HIP compiler that has "hipcc" in its path.
set(CMAKE_HIP_COMPILER "${_regwave_root}/bin/regwave-clang++")
set(CMAKE_HIP_COMPILER_ROCM_ROOT "${_regwave_root}/share/regwave/rocm")
set(CMAKE_HIP_ARCHITECTURES gfx942 CACHE STRING "HIP architectures")
list(APPEND CMAKE_PREFIX_PATH "${_regwave_root}")
unset(_regwave_root)
