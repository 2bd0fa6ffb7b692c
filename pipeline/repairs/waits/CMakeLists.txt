target_sources(regwave_plugin PRIVATE counters.cpp missing_waits.cpp)
