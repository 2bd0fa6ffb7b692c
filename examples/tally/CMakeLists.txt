cmake_minimum_required(VERSION 3.25)
project(tally LANGUAGES CXX)
enable_testing()

set(REGWAVE_GIT_URL "" CACHE STRING "Build regwave from this repository, instead of finding it installed")
set(REGWAVE_GIT_TAG main CACHE STRING "The commit, tag or branch of it")
if(REGWAVE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(regwave GIT_REPOSITORY "${REGWAVE_GIT_URL}" GIT_TAG "${REGWAVE_GIT_TAG}")
  FetchContent_MakeAvailable(regwave)
else()
  find_package(regwave 0.1 REQUIRED)
endif()

# A whole HIP program, on the simulator with every check on. It passes if it exits with 0 and nothing is found.
regwave_add_test(NAME tally SOURCES main.hip kernel.hip ARCH gfx942 ARGS 1000)

# The kernel alone, which a plain C++ program launches and holds to its budget of scratch and occupancy.
regwave_add_code_object(kernel SOURCE kernel.hip ARCH gfx942)
add_executable(budget budget.cpp)
target_link_libraries(budget PRIVATE regwave::regwave)
add_test(NAME budget COMMAND budget "${CMAKE_CURRENT_BINARY_DIR}/kernel.co")
