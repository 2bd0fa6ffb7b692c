# The simulator is written with Clang's vector extensions. Clang 22 is needed for device code anyway, so it is the
# default host compiler too.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 clang++ HINTS "${LLVM_DIR}/../../../bin" REQUIRED)
  find_program(CMAKE_C_COMPILER NAMES clang-22 clang HINTS "${LLVM_DIR}/../../../bin" REQUIRED)
endif()
