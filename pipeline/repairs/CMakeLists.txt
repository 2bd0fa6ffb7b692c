target_sources(regwave_plugin PRIVATE arguments.cpp wait_states.cpp whole_wave.cpp)
