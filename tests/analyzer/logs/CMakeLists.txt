headroom_tests(logs headroom_log_advice headroom_logs headroom_replay ZLIB::ZLIB)
