find_package(ZLIB REQUIRED)

headroom_library(script headroom_model)
target_link_libraries(headroom_script PRIVATE Boost::headers ZLIB::ZLIB)
