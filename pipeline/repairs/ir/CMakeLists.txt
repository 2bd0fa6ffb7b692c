target_sources(regwave_plugin PRIVATE
  constant_offsets.cpp false_builtins.cpp fat_pointers.cpp float_patterns.cpp hidden.cpp hints.cpp hoisting.cpp
  intrinsic_folds.cpp lds_scopes.cpp loop_exits.cpp masked_pointers.cpp narrow_indices.cpp scalar_loads.cpp
  target_info.cpp uniformity.cpp unions.cpp)
