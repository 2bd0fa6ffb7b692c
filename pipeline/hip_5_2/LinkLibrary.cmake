# Programs link against a library of empty functions that has the name and symbols of the system's, and the later
# functions as well. It is never loaded. The later functions have no symbol version, so that on the real library a
# program runs until it calls one, and the loader then names it.
set(system_library /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libamdhip64.so.5)
set(later_header include/regwave/hip_5_2/later_functions.h)
set(link_library "${output}/lib/libamdhip64.so")

execute_process(COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-nm" --dynamic --defined-only ${system_library}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[TW] [A-Za-z0-9_]+@@hip_[0-9.]+" symbols "${listing}")
file(READ ${later_header} declarations)
string(REGEX MATCHALL "hip[A-Za-z0-9_]+\\(" names "${declarations}")
list(TRANSFORM names REPLACE "\\(" "")

foreach(symbol IN LISTS symbols)
  string(REGEX MATCH " (.*)@@(.*)" _ "${symbol}")
  list(APPEND names ${CMAKE_MATCH_1})
  list(APPEND versions ${CMAKE_MATCH_2})
  string(APPEND names_${CMAKE_MATCH_2} " ${CMAKE_MATCH_1};")
endforeach()
list(REMOVE_DUPLICATES versions)
foreach(version IN LISTS versions)
  string(APPEND version_script "${version} {${names_${version}} };\n")
endforeach()
list(TRANSFORM names REPLACE "(.+)" "extern \"C\" void \\1() {}\n")
list(JOIN names "" definitions)
file(CONFIGURE OUTPUT link_library.cpp CONTENT "${definitions}")
file(CONFIGURE OUTPUT link_library.map CONTENT "${version_script}")

file(MAKE_DIRECTORY "${output}/lib")
add_custom_command(OUTPUT "${link_library}" VERBATIM
  COMMAND "${CMAKE_CXX_COMPILER}" -shared -nostdlib -s link_library.cpp -o "${link_library}"
    -Wl,-soname,libamdhip64.so.5,--version-script,link_library.map
  DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/link_library.cpp" "${CMAKE_CURRENT_BINARY_DIR}/link_library.map")
