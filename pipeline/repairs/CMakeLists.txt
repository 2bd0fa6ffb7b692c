target_sources(regwave_plugin PRIVATE repairs.cpp)

add_subdirectory(ir)
add_subdirectory(selection)
add_subdirectory(global_isel)
add_subdirectory(machine)
add_subdirectory(allocation)
add_subdirectory(waits)
add_subdirectory(hazards)
