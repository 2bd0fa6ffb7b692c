target_sources(regwave_plugin PRIVATE arguments.cpp whole_wave.cpp)
