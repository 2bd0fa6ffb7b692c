# Makes one file, OUTPUT, of page.html, its style, its modules and CHART_JS. regwave later puts the results in.
#
# An import map gives each module as a data URL, so the modules stay as they are written and need no bundler.
file(READ "${CMAKE_CURRENT_LIST_DIR}/style.css" STYLE)
file(READ "${CHART_JS}" CHARTS)

file(GLOB modules RELATIVE "${CMAKE_CURRENT_LIST_DIR}" "${CMAKE_CURRENT_LIST_DIR}/*.js")
foreach(module IN LISTS modules)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/${module}" code)
  # The characters that mean something to a URL, to JSON or to HTML: % newline " # < \
  foreach(character 37 10 34 35 60 92)
    string(ASCII ${character} plain)
    string(HEX "${plain}" hex)
    string(REPLACE "${plain}" "%${hex}" code "${code}")
  endforeach()
  string(APPEND IMPORTS "${separator}\"dashboard/${module}\": \"data:text/javascript;charset=utf-8,${code}\"")
  set(separator ",\n")
endforeach()

file(READ "${CMAKE_CURRENT_LIST_DIR}/page.html" page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE "${OUTPUT}" "${page}")
