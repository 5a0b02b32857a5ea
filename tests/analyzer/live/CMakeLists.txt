headroom_tests(live headroom_live)
