headroom_library(capacity headroom_trials)
target_link_libraries(headroom_capacity PRIVATE Eigen3::Eigen)
