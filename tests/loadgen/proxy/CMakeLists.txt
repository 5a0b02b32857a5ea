headroom_tests(proxy headroom_proxy)
