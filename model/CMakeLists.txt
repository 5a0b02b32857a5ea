headroom_library(model)
target_link_libraries(headroom_model PRIVATE Boost::headers Boost::iostreams nlohmann_json::nlohmann_json)
