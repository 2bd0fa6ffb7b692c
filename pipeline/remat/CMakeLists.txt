target_sources(regwave_plugin PRIVATE
  function_copy.cpp
  instructions.cpp
  ledger.cpp
  options.cpp
  parts.cpp
  planner.cpp
  pressure.cpp
  recipe.cpp
  remarks.cpp
  remat.cpp
  rewrite.cpp
  timeline.cpp
  trial.cpp
  values.cpp)
