target_sources(regwave_plugin PRIVATE
  banks.cpp calls.cpp copies.cpp form.cpp placement.cpp plan.cpp pressure.cpp report.cpp webs.cpp)
