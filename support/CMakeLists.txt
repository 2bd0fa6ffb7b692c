add_library(regwave_support STATIC files.cpp process.cpp text.cpp yaml.cpp)
target_link_libraries(regwave_support PRIVATE regwave_llvm)
