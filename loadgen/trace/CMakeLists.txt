headroom_library(trace headroom_model)
target_link_libraries(headroom_trace PRIVATE Boost::iostreams nlohmann_json::nlohmann_json)
