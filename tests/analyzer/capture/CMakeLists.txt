headroom_tests(learn headroom_learn)
