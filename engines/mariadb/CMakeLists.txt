headroom_library(mariadb headroom_engines_common headroom_odbc
  HOT counted_session.cpp driver_text.cpp ledger.cpp session.cpp slow_log.cpp)
target_link_libraries(headroom_mariadb PRIVATE headroom_shapes nlohmann_json::nlohmann_json)
headroom_embed(mariadb headroom::mariadb::probe_files sql/*.sql sql/mysql/*.sql)
