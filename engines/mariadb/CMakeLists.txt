headroom_library(mariadb headroom_engines_common headroom_odbc)
target_link_libraries(headroom_mariadb PRIVATE headroom_sql nlohmann_json::nlohmann_json)
headroom_embed(mariadb headroom::mariadb::probe_files sql/*.sql)
