headroom_library(reports headroom_model)
target_link_libraries(headroom_reports PRIVATE pugixml::pugixml)
target_include_directories(headroom_reports SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
headroom_embed(reports headroom::reports::page_files page/*)
