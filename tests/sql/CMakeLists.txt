headroom_tests(words headroom_sql)
