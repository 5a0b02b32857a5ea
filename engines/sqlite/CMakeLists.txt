headroom_library(sqlite headroom_odbc
  HOT hooks.cpp ledger.cpp session.cpp statement_text.cpp)
target_link_libraries(headroom_sqlite PRIVATE headroom_shapes PkgConfig::sqlite3)
target_compile_definitions(headroom_sqlite PRIVATE SQLITE_ENABLE_PREUPDATE_HOOK)
headroom_embed(sqlite headroom::sqlite::probe_files sql/*.sql)
