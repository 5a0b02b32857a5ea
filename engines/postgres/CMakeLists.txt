headroom_library(postgres headroom_engines_common headroom_odbc
  HOT async_reply.cpp odbc_session.cpp session.cpp)
target_link_libraries(headroom_postgres PRIVATE
  Boost::headers PkgConfig::pqxx nlohmann_json::nlohmann_json ${PG_QUERY_LIBRARY})
headroom_embed(postgres headroom::postgres::probe_files sql/*.sql sql/live/*.sql sql/source/*.sql)

target_link_libraries(headroom_postgres PRIVATE headroom_shapes)
