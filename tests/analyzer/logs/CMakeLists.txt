headroom_tests(logs headroom_advisors headroom_logs headroom_replay ZLIB::ZLIB)
