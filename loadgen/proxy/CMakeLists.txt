headroom_library(proxy headroom_model)
target_link_libraries(headroom_proxy PRIVATE Boost::headers)
