# The file's format, which `regwave tune` needs too.
add_library(regwave_plan STATIC plan.cpp)
target_link_libraries(regwave_plan PUBLIC regwave_target regwave_llvm)

target_sources(regwave_plugin PRIVATE apply.cpp)
target_link_libraries(regwave_plugin PRIVATE regwave_plan)
