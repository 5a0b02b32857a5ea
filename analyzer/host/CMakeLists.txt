headroom_library(host headroom_model HOT *.cpp)
