target_sources(regwave_plugin PRIVATE wait_states.cpp)
