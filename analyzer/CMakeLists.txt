add_subdirectory(host)
add_subdirectory(logs)

headroom_library(analyzer headroom_db headroom_host headroom_shapes)

add_subdirectory(live)
add_subdirectory(capture)
