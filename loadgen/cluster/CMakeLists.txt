headroom_library(cluster headroom_scenario headroom_schema headroom_trace HOT *.cpp)
