add_library(regwave_tune STATIC advice.cpp rebuilder.cpp search.cpp tune.cpp)
target_link_libraries(regwave_tune PUBLIC regwave_harness regwave_plan)
# Its time goes on the programs that it starts.
target_compile_options(regwave_tune PRIVATE -O0)
