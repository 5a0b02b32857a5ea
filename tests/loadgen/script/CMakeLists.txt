find_package(ZLIB REQUIRED)

headroom_tests(script headroom_script ZLIB::ZLIB)
