headroom_library(replay headroom_loadgen HOT *.cpp)
