target_sources(regwave_plugin PRIVATE
  divergence.cpp fallback.cpp halves.cpp medians.cpp packed_negation.cpp products.cpp truth_tables.cpp)
