find_package(CLI11 REQUIRED CONFIG)

# The drop-in runtime takes its interface from the real one.
set(rocm_hints ENV ROCM_PATH /opt/rocm)
find_path(REGWAVE_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ${rocm_hints} PATH_SUFFIXES include REQUIRED)
find_library(REGWAVE_HIP_LIBRARY amdhip64 HINTS ${rocm_hints} PATH_SUFFIXES lib REQUIRED)
file(STRINGS "${REGWAVE_HIP_INCLUDE_DIR}/hip/hip_version.h" REGWAVE_HIP_MAJOR REGEX "^#define HIP_VERSION_MAJOR")
string(REGEX MATCH "[0-9]+" REGWAVE_HIP_MAJOR "${REGWAVE_HIP_MAJOR}")
add_library(regwave_hip_headers INTERFACE)
target_include_directories(regwave_hip_headers SYSTEM INTERFACE "${REGWAVE_HIP_INCLUDE_DIR}")
target_compile_definitions(regwave_hip_headers INTERFACE __HIP_PLATFORM_AMD__)

add_library(regwave_run STATIC run/images.cpp run/interval.cpp run/real_gpu.cpp run/records.cpp run/settings.cpp
  run/simulate.cpp)
target_link_libraries(regwave_run PUBLIC regwave_simulator regwave_target PRIVATE regwave_llvm)

add_subdirectory(hip)
add_subdirectory(gpu)

add_library(regwave_harness STATIC
  calibrate/fit.cpp calibrate/microbenchmarks.cpp calibrate/timings.cpp
  harness/catalogue.cpp harness/cell.cpp harness/compare.cpp harness/compiler.cpp harness/difference.cpp
  harness/identity.cpp harness/jobs.cpp harness/metrics.cpp harness/modes.cpp harness/suite.cpp harness/trial.cpp
  report/comparison.cpp report/json.cpp report/stats.cpp report/text_table.cpp)
target_link_libraries(regwave_harness PUBLIC regwave_run regwave_llvm)
add_subdirectory(report)
add_subdirectory(tune)
add_subdirectory(exec)
add_subdirectory(fuzz)
add_subdirectory(cluster)
add_subdirectory(api)

add_executable(regwave
  cli/calibrate.cpp cli/commands.cpp cli/diff.cpp cli/exec.cpp cli/fuzz.cpp cli/main.cpp cli/matrix.cpp cli/reduce.cpp
  cli/report.cpp cli/shards.cpp cli/suite.cpp cli/time.cpp cli/tune.cpp)
target_link_libraries(regwave PRIVATE regwave_cluster regwave_fuzz regwave_harness regwave_tune CLI11::CLI11)
add_dependencies(regwave regwave_dashboard regwave_hip regwave_probe regwave-describe-gpu regwave-hipcc regwave-llc)
set_property(SOURCE cli/main.cpp report/json.cpp PROPERTY COMPILE_DEFINITIONS REGWAVE_VERSION="${PROJECT_VERSION}")
# Optimising CLI11 and JSON takes longer than compiling the rest of the folder.
set_property(SOURCE cli/fuzz.cpp cli/main.cpp cli/shards.cpp cli/suite.cpp PROPERTY COMPILE_OPTIONS -O0)
