headroom_library(sqlserver headroom_odbc
  HOT results/saved_text.cpp session.cpp)
target_link_libraries(headroom_sqlserver PRIVATE Boost::headers pugixml::pugixml)
headroom_embed(sqlserver headroom::sqlserver::sql_files sql/*/*.sql)
