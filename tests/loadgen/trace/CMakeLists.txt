headroom_tests(trace headroom_trace PkgConfig::archive)
