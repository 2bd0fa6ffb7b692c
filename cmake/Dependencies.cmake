find_package(Threads REQUIRED)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
if(NOT "AMDGPU" IN_LIST LLVM_TARGETS_TO_BUILD OR NOT TARGET LLVM)
  message(FATAL_ERROR "The LLVM in ${LLVM_DIR} needs the AMDGPU target and the shared library (LLVM_LINK_LLVM_DYLIB).")
endif()
add_library(regwave_llvm INTERFACE)
target_include_directories(regwave_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(regwave_llvm INTERFACE LLVM)
