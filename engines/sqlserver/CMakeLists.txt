headroom_library(sqlserver headroom_odbc)
target_link_libraries(headroom_sqlserver PRIVATE Boost::headers pugixml::pugixml)
headroom_embed(sqlserver headroom::sqlserver::sql_files sql/*/*.sql)
