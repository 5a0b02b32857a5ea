headroom_library(sqlite headroom_odbc)
target_link_libraries(headroom_sqlite PRIVATE PkgConfig::sqlite3)
target_compile_definitions(headroom_sqlite PRIVATE SQLITE_ENABLE_PREUPDATE_HOOK)
headroom_embed(sqlite headroom::sqlite::probe_files sql/*.sql)
