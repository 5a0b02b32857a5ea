add_subdirectory(sql)

headroom_library(analyzer headroom_db headroom_sql)
