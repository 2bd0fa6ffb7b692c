# libFuzzer programs for the readers of untrusted input. Each compiles its reader's own files again, with sanitisers.
if(NOT REGWAVE_LIBFUZZER)
  # Never built. It gives clang-tidy these files' flags, which it would otherwise guess.
  add_library(reader_fuzzers OBJECT EXCLUDE_FROM_ALL allocator_options.cpp bundle.cpp code_object.cpp launch_file.cpp)
  target_link_libraries(reader_fuzzers PRIVATE regwave_target regwave_llvm)
  return()
endif()

function(reader_fuzzer name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  add_executable(fuzz_${name} ${name}.cpp ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE regwave_target regwave_llvm)
  set(sanitisers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_${name} PRIVATE ${sanitisers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  target_link_options(fuzz_${name} PRIVATE ${sanitisers})
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endfunction()

set(code_object_reader target/code_object.cpp target/gpu.cpp target/kernel_metadata.cpp target/occupancy.cpp)
reader_fuzzer(code_object ${code_object_reader})
reader_fuzzer(bundle target/fat_binary.cpp ${code_object_reader})
reader_fuzzer(allocator_options pipeline/regalloc/choices.cpp)
reader_fuzzer(launch_file host/launch/contents.cpp host/launch/element.cpp host/launch/launch_file.cpp support/yaml.cpp)
