headroom_tests(trace headroom_trace Boost::iostreams)
