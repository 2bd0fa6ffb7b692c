# What find_package(regwave) reads, from lib/cmake/regwave/ of an installation or a build folder.
if(CMAKE_VERSION VERSION_LESS 3.21)
  set(regwave_FOUND FALSE)
  set(regwave_NOT_FOUND_MESSAGE "regwave needs CMake 3.21 or later.")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/regwaveFunctions.cmake")
# Where /lib is a link to /usr/lib, only the real path leads to the other folders.
get_filename_component(_regwave_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
_regwave_import("${_regwave_folder}/../../..")
unset(_regwave_folder)
