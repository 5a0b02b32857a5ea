headroom_library(model headroom_base HOT commands/digest.cpp commands/sent.cpp failure.cpp load.cpp)
target_link_libraries(headroom_model PRIVATE Boost::headers nlohmann_json::nlohmann_json)
