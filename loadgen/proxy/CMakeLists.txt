headroom_library(proxy headroom_model HOT *.cpp)
target_link_libraries(headroom_proxy PRIVATE Boost::headers)
