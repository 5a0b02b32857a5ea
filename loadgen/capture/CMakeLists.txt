headroom_library(capture headroom_replay headroom_stand_in HOT dispatcher.cpp pass.cpp)
target_link_libraries(headroom_capture PRIVATE tomlplusplus::tomlplusplus)
headroom_embed(capture headroom::capture::supply_files sql/*.sql)
