headroom_library(reports headroom_sql)
target_link_libraries(headroom_reports PRIVATE pugixml::pugixml)
target_include_directories(headroom_reports SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})

# Some container images leave out /usr/share/doc. The library's own banner names its licence too.
set(licence ${CMAKE_CURRENT_BINARY_DIR}/chart.js.licence)
if(CHART_JS_LICENCE)
  configure_file(${CHART_JS_LICENCE} ${licence} COPYONLY)
else()
  file(CONFIGURE OUTPUT ${licence} CONTENT "Copyright Chart.js Contributors. MIT licence.\n")
endif()
set(library ${CMAKE_CURRENT_BINARY_DIR}/chart.min.js)
configure_file(${CHART_JS} ${library} COPYONLY)
headroom_embed(reports headroom::reports::page_files page/* ${library} ${licence})
