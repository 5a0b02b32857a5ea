add_subdirectory(proxy)
add_subdirectory(script)
add_subdirectory(trace)

headroom_library(loadgen headroom_db headroom_sql headroom_proxy headroom_script Boost::headers HOT *.cpp faults/*.cpp)
target_link_libraries(headroom_loadgen PRIVATE Boost::context)
headroom_embed(loadgen headroom::loadgen::set_up_queries search_path.sql)

add_subdirectory(replay)
add_subdirectory(stand_in)
add_subdirectory(capture)
add_subdirectory(scenario)
add_subdirectory(cluster)
add_subdirectory(ranks)
