headroom_library(script headroom_sql HOT *.cpp)
target_link_libraries(headroom_script PRIVATE Boost::headers)
headroom_embed(script headroom::loadgen::builtin_files builtin/*.sql)
