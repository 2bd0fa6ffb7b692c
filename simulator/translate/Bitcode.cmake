# Gives the translator the bitcode of the lambdas in `ARGN` (see isa/meaning.h). Each file is compiled once, to an
# object that holds both machine code and bitcode, so the two have the same names for the same lambdas.
function(regwave_meanings library)
  add_library(regwave_meanings OBJECT ${ARGN})
  target_link_libraries(regwave_meanings PRIVATE regwave_target)
  target_compile_options(regwave_meanings PRIVATE ${REGWAVE_SIMULATOR_OPTIONS} -O3 -flto=thin -ffat-lto-objects)

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/bitcode")
  add_custom_command(OUTPUT "${folder}/files.inc" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DTOOLS=${LLVM_TOOLS_BINARY_DIR}" "-DFOLDER=${folder}"
            "-DOBJECTS=$<TARGET_OBJECTS:regwave_meanings>" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS regwave_meanings "$<TARGET_OBJECTS:regwave_meanings>" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
  target_sources(${library} PRIVATE "${folder}/files.inc" $<TARGET_OBJECTS:regwave_meanings>)
  set_property(SOURCE translate/bitcode_files.cpp PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE)
  return()
endif()

file(MAKE_DIRECTORY "${FOLDER}")
set(table "")
foreach(object IN LISTS OBJECTS)
  cmake_path(GET object STEM name)
  set(whole "${FOLDER}/${name}.whole.bc")
  execute_process(COMMAND "${TOOLS}/llvm-objcopy" "--dump-section=.llvm.lto=${whole}" "${object}" /dev/null
    COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND "${TOOLS}/llvm-extract" --recursive "--rfunc=OnWords.*7meaningE" "${whole}"
    COMMAND "${TOOLS}/llvm-link" - # Drops the path of the source file.
    COMMAND "${TOOLS}/opt" --strip-debug --inline-threshold=10000 -o "${FOLDER}/${name}.bc"
            "--passes=cgscc(inline,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg)),function(lower-switch)"
    COMMAND_ERROR_IS_FATAL ANY)
  file(READ "${FOLDER}/${name}.bc" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND table "{\"${name}.cpp\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE "${FOLDER}/files.inc" "${table}")
