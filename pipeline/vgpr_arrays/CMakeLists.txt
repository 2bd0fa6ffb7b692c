target_sources(regwave_plugin PRIVATE
  access.cpp budget.cpp estimate.cpp expand.cpp indexing.cpp lifetime.cpp lower.cpp marker.cpp object.cpp offsets.cpp
  pin.cpp place.cpp promote.cpp scalarize.cpp simplify.cpp trial.cpp upstream.cpp)
