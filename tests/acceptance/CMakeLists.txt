# Run by scripts/acceptance, not by ctest.
add_executable(null_trials null_trials.cpp)
target_link_libraries(null_trials PRIVATE headroom_hot_first headroom_cli)
