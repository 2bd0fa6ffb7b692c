add_library(regwave_cluster STATIC journal.cpp settings.cpp slurm.cpp)
target_link_libraries(regwave_cluster PUBLIC regwave_harness)
# Its time goes on files and on the programs that it starts.
target_compile_options(regwave_cluster PRIVATE -O0)
