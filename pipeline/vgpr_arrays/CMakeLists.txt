target_sources(regwave_plugin PRIVATE
  access.cpp ballast.cpp budget.cpp calls.cpp estimate.cpp expand.cpp forward.cpp indexing.cpp lifetime.cpp lower.cpp
  marker.cpp object.cpp offsets.cpp pin.cpp place.cpp promote.cpp scalarize.cpp simplify.cpp trial.cpp upstream.cpp)
