target_sources(regwave_plugin PRIVATE arguments.cpp dead_parts.cpp fallback.cpp kill_flags.cpp promotion.cpp room.cpp whole_wave.cpp)
