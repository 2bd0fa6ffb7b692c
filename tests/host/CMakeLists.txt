# A whole HIP program takes seconds to compile, so the tests share two, and one module.
function(hip_fixture source output)
  set(built "${PROJECT_BINARY_DIR}/tests/${output}")
  add_custom_command(OUTPUT "${built}" VERBATIM
    COMMAND regwave-hipcc "-I${PROJECT_SOURCE_DIR}" ${ARGN} "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
            -o "${built}"
    DEPENDS regwave-hipcc ${source} "${PROJECT_SOURCE_DIR}/kernels/device_code.h")
  set(fixtures ${fixtures} "${built}" PARENT_SCOPE)
endfunction()

hip_fixture(scenarios.hip scenarios --regwave=stock --offload-arch=gfx942)
# Stock loses a wait in printf on gfx942, which the checks would report.
hip_fixture(services.hip services --offload-arch=gfx90a,gfx942,gfx1100,gfx1201)
hip_fixture(module.hip module.co --regwave=stock --genco -nogpuinc -nogpulib --offload-arch=gfx90a,gfx942)
add_custom_target(host_fixtures DEPENDS ${fixtures})

regwave_test(hip_runtime_test SOURCES hip_runtime_test.cpp LIBRARIES regwave_hip NEEDS host_fixtures)
target_compile_options(hip_runtime_test PRIVATE -Wno-deprecated-declarations)
regwave_test(hip_versions_test SOURCES hip_versions_test.cpp LIBRARIES regwave_hip_headers NEEDS host_fixtures regwave)
regwave_test(real_gpu_test SOURCES real_gpu_test.cpp LIBRARIES regwave_run NEEDS host_fixtures regwave_suite)
regwave_test(host_test SOURCES commands_test.cpp harness_test.cpp LIBRARIES regwave_harness NEEDS host_fixtures regwave)
target_compile_definitions(host_test PRIVATE REGWAVE_HIP_LIBRARY="${REGWAVE_HIP_LIBRARY}")

regwave_test(report_test SOURCES dashboard_test.cpp report_test.cpp LIBRARIES regwave_harness NEEDS regwave_suite)
regwave_test(kernel_tools_test SOURCES exec/exec_test.cpp exec/launch_file_test.cpp fuzz/fuzz_test.cpp
  LIBRARIES regwave_fuzz NEEDS regwave)
regwave_test(tune_test SOURCES tune_test.cpp LIBRARIES regwave_tune NEEDS regwave)
regwave_test(timing_test SOURCES timing_test.cpp LIBRARIES regwave_harness NEEDS regwave regwave-bench-micro)
regwave_test(cluster_test SOURCES cluster_test.cpp NEEDS regwave_suite)
