headroom_library(base
  HOT dates.cpp histogram.cpp statistics.cpp table_text.cpp text.cpp text_stream.cpp utf8.cpp)
target_link_libraries(headroom_base PRIVATE
  Boost::headers PkgConfig::archive tomlplusplus::tomlplusplus pugixml::pugixml)
