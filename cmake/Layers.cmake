# The target regwave_layers fails if an include runs against the order of the folders. It runs when a source changes.
set(layers_script "${CMAKE_CURRENT_LIST_DIR}/CheckLayers.cmake")
set(layers_stamp "${PROJECT_BINARY_DIR}/layers.stamp")
add_custom_command(OUTPUT "${layers_stamp}" DEPENDS "${layers_script}" DEPFILE "${layers_stamp}.d" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DSTAMP=${layers_stamp}" -P "${layers_script}"
  COMMENT "Checking the includes against the order of the folders")
add_custom_target(regwave_layers ALL DEPENDS "${layers_stamp}")
