headroom_library(trace headroom_model HOT *.cpp formats/*.cpp)
target_link_libraries(headroom_trace PRIVATE nlohmann_json::nlohmann_json)
