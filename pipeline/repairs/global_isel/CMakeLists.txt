target_sources(regwave_plugin PRIVATE
  divergence.cpp extrema.cpp fallback.cpp halves.cpp medians.cpp overrides.cpp packed_negation.cpp products.cpp
  selector.cpp sign_extension.cpp waterfall.cpp)
