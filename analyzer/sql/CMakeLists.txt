headroom_library(sql headroom_model
  HOT escapes.cpp functions.cpp normalize.cpp state_constants.cpp tokens.cpp)
target_link_libraries(headroom_sql PRIVATE nlohmann_json::nlohmann_json ${PG_QUERY_LIBRARY})
