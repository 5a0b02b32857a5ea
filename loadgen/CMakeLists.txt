add_subdirectory(proxy)
add_subdirectory(script)
add_subdirectory(trace)

headroom_library(loadgen headroom_db headroom_proxy headroom_script Boost::headers)

add_subdirectory(scenario)
add_subdirectory(cluster)
