headroom_library(postgres headroom_engines_common headroom_odbc
  HOT async_reply.cpp odbc_session.cpp quoting.cpp session.cpp)
target_link_libraries(headroom_postgres PRIVATE
  Boost::headers PkgConfig::pqxx nlohmann_json::nlohmann_json ${PG_QUERY_LIBRARY})
headroom_embed(postgres headroom::postgres::probe_files sql/*.sql sql/live/*.sql)

file(GLOB live_sources CONFIGURE_DEPENDS live/*.cpp)
target_sources(headroom_postgres PRIVATE ${live_sources})

file(GLOB migration_sources CONFIGURE_DEPENDS migration/*.cpp)
target_sources(headroom_postgres PRIVATE ${migration_sources})
target_link_libraries(headroom_postgres PRIVATE headroom_shapes)
