# A kernel is FEATURE/NAME.hip with FEATURE/NAME.cpp beside it. Nothing else needs to know of it.
file(GLOB references CONFIGURE_DEPENDS */*.cpp)
file(GLOB device_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" device_code.h */*.h */*.hip)

# Plain HIP, so the same code drives the simulator and a GPU.
add_library(regwave_check STATIC check.cpp device.cpp)
target_link_libraries(regwave_check PRIVATE regwave_hip_headers)

add_library(regwave_references OBJECT ${references})
target_link_libraries(regwave_references PRIVATE regwave_check regwave_harness)
# Each registers itself by its file's name, which must not bring the checkout's path into a package.
target_compile_options(regwave_references PRIVATE -O1 "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")

# The suite with no HIP in between. As an object, direct_device.cpp keeps the linker from taking device.cpp.
add_library(regwave_direct_device OBJECT direct_device.cpp)
target_link_libraries(regwave_direct_device PUBLIC regwave_check regwave_harness
  INTERFACE $<TARGET_OBJECTS:regwave_references>)
target_compile_options(regwave_direct_device PRIVATE -Wno-unused-private-field)

add_executable(regwave-check main.cpp)
target_link_libraries(regwave-check PRIVATE regwave_references regwave_check regwave_harness "${REGWAVE_HIP_LIBRARY}")
target_compile_options(regwave-check PRIVATE -O1)
target_link_options(regwave-check PRIVATE LINKER:--enable-new-dtags)

foreach(file IN LISTS device_files)
  set(copy "${REGWAVE_DATA_DIRECTORY}/kernels/${file}")
  add_custom_command(OUTPUT "${copy}" DEPENDS ${file} VERBATIM COMMENT "Copying kernels/${file}"
    COMMAND ${CMAKE_COMMAND} -E copy "${CMAKE_CURRENT_SOURCE_DIR}/${file}" "${copy}")
  list(APPEND copies "${copy}")
endforeach()

set(catalogue "${REGWAVE_DATA_DIRECTORY}/kernels/catalogue.json")
add_custom_command(OUTPUT "${catalogue}" COMMAND regwave-check --catalogue "${catalogue}" DEPENDS regwave-check VERBATIM)

# All that `regwave suite` needs.
add_custom_target(regwave_suite ALL DEPENDS "${catalogue}" ${copies})
add_dependencies(regwave_suite regwave)
