headroom_tests(sql headroom_shapes)
