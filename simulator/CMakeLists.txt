add_library(regwave_simulator STATIC
  coverage.cpp fault.cpp finding.cpp host_isa.cpp launch.cpp memory.cpp module.cpp
  checks/access_history.cpp checks/checks.cpp checks/definedness.cpp checks/findings_json.cpp checks/footprint.cpp
  checks/hazard.cpp checks/hazard_rules.cpp checks/race.cpp checks/rdna_hazard.cpp checks/uninit.cpp checks/waitcnt.cpp
  decode/disassembler.cpp decode/program.cpp decode/syntax.cpp
  execute/dispatch.cpp execute/workgroup.cpp
  isa/comparisons.cpp isa/control.cpp isa/conversions.cpp isa/cross_lane.cpp isa/division.cpp isa/dot_products.cpp
  isa/dpp.cpp isa/extremes.cpp isa/instruction_set.cpp isa/lds.cpp isa/matrix_formats.cpp isa/matrix_product.cpp
  isa/mfma.cpp isa/scaled_conversions.cpp isa/transposing_loads.cpp
  isa/rdna_names.cpp isa/scalar_alu.cpp isa/scalar_float.cpp isa/scalar_memory.cpp isa/synchronisation.cpp
  isa/transfer.cpp isa/vector_binding.cpp isa/vector_float.cpp isa/vector_integer.cpp isa/vector_memory.cpp
  isa/vector_operation.cpp isa/wave_state.cpp isa/wmma.cpp
  observers/approximations.cpp observers/counters.cpp observers/trace.cpp
  timing/caches.cpp timing/model.cpp timing/profiler.cpp timing/sample.cpp)
target_link_libraries(regwave_simulator PUBLIC regwave_target Threads::Threads PRIVATE regwave_llvm)
# Setting errno keeps maths calls out of vector code. Some instructions, such as v_sin, stay scalar loops regardless.
target_compile_options(regwave_simulator PRIVATE -fno-math-errno -Wno-pass-failed)
