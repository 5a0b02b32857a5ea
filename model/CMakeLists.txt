headroom_library(model
  HOT digest.cpp failure.cpp fields.cpp histogram.cpp load.cpp message.cpp sent.cpp
      statistics.cpp text.cpp text_stream.cpp utf8.cpp)
target_link_libraries(headroom_model PRIVATE
  Boost::headers Boost::iostreams nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
