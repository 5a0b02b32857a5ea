add_subdirectory(host)
add_subdirectory(sql)

headroom_library(analyzer headroom_db headroom_host headroom_sql)
