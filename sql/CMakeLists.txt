headroom_library(sql headroom_model HOT tokens.cpp)
