headroom_library(shapes headroom_sql
  HOT functions.cpp state_constants.cpp)
target_link_libraries(headroom_shapes PRIVATE nlohmann_json::nlohmann_json ${PG_QUERY_LIBRARY})
