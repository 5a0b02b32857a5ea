headroom_library(sql headroom_model)
target_link_libraries(headroom_sql PRIVATE nlohmann_json::nlohmann_json ${PG_QUERY_LIBRARY})
