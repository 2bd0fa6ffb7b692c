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

add_library(regwave_run STATIC run/images.cpp run/interval.cpp run/records.cpp run/settings.cpp run/simulate.cpp)
target_link_libraries(regwave_run PUBLIC regwave_simulator regwave_target PRIVATE regwave_llvm)
target_sources(regwave_run PRIVATE run/real_gpu.cpp)

add_subdirectory(hip)
add_subdirectory(gpu)

add_library(regwave_harness STATIC
  harness/catalogue.cpp harness/cell.cpp harness/compare.cpp harness/compiler.cpp harness/jobs.cpp
  harness/metrics.cpp harness/modes.cpp harness/suite.cpp harness/trial.cpp
  report/comparison.cpp report/json.cpp report/stats.cpp report/text_table.cpp)
target_link_libraries(regwave_harness PUBLIC regwave_run regwave_llvm)
target_sources(regwave_harness PRIVATE calibrate/fit.cpp calibrate/microbenchmarks.cpp calibrate/timings.cpp)
add_subdirectory(report)
add_subdirectory(tune)

add_executable(regwave cli/commands.cpp cli/main.cpp)
target_link_libraries(regwave PRIVATE regwave_harness CLI11::CLI11)
target_sources(regwave PRIVATE cli/diff.cpp cli/report.cpp cli/tune.cpp)
target_link_libraries(regwave PRIVATE regwave_tune)
add_dependencies(regwave regwave_dashboard regwave_hip regwave-hipcc)
add_dependencies(regwave regwave_probe regwave-describe-gpu)
set_property(SOURCE cli/main.cpp report/json.cpp PROPERTY COMPILE_DEFINITIONS REGWAVE_VERSION="${PROJECT_VERSION}")
target_sources(regwave PRIVATE cli/calibrate.cpp cli/time.cpp)
# Optimising CLI11 takes longer than compiling the rest of the folder.
set_property(SOURCE cli/main.cpp PROPERTY COMPILE_OPTIONS -O0)

add_subdirectory(exec)
add_subdirectory(fuzz)
target_sources(regwave_harness PRIVATE harness/difference.cpp)
target_sources(regwave PRIVATE cli/exec.cpp cli/fuzz.cpp cli/reduce.cpp)
target_link_libraries(regwave PRIVATE regwave_fuzz)
add_dependencies(regwave regwave-llc)
