headroom_tests(script headroom_script ZLIB::ZLIB)
