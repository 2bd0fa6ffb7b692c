# regwave inside another project, through FetchContent or add_subdirectory.
#
# A CMake project has one C++ compiler and one build type, and regwave needs Clang and optimisation whatever its user
# has chosen. So it is configured and built apart, and then imported as find_package would.
set(root "${CMAKE_CURRENT_BINARY_DIR}/build")

set(settings -DREGWAVE_TESTS=OFF)
foreach(name LLVM_DIR CLI11_DIR CMAKE_PREFIX_PATH REGWAVE_CHART_JS REGWAVE_WERROR)
  if(DEFINED ${name})
    string(REPLACE ";" "\\;" value "${${name}}")
    list(APPEND settings "-D${name}=${value}")
  endif()
endforeach()
if(CMAKE_GENERATOR MATCHES "^Ninja")
  list(APPEND settings -GNinja "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}")
endif()

set(own_environment "${CMAKE_COMMAND}" -E env)
foreach(name CC CXX CFLAGS CXXFLAGS LDFLAGS MAKEFLAGS MAKELEVEL CMAKE_BUILD_TYPE CMAKE_GENERATOR CMAKE_TOOLCHAIN_FILE)
  list(APPEND own_environment --unset=${name})
endforeach()

message(STATUS "Configuring regwave in ${root}")
execute_process(COMMAND ${own_environment} "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_SOURCE_DIR}" -B "${root}" ${settings}
  RESULT_VARIABLE failed OUTPUT_QUIET)
if(failed)
  message(FATAL_ERROR "regwave cannot be built here, for the reason above. On Debian, "
    "${CMAKE_CURRENT_SOURCE_DIR}/scripts/setup installs what it needs.")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/package/regwaveFunctions.cmake")
_regwave_import("${root}")

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
if(DEFINED ENV{CMAKE_BUILD_PARALLEL_LEVEL})
  set(cores $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
endif()
add_custom_target(regwave_build ALL USES_TERMINAL VERBATIM
  COMMAND ${own_environment} "${CMAKE_COMMAND}" --build "${root}" --parallel ${cores}
  BYPRODUCTS "${root}/bin/regwave" "${root}/bin/regwave-hipcc" "${root}/bin/regwave-llc" "${root}/lib/libregwave.so.0"
             "${root}/lib/regwave/regwave-plugin.so")
foreach(target regwave command hipcc llc)
  add_dependencies(regwave::${target} regwave_build)
endforeach()
