target_sources(regwave_plugin PRIVATE )
