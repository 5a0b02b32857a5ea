headroom_tests(base headroom_base tomlplusplus::tomlplusplus)
