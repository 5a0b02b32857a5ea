headroom_tests(sql headroom_sql)
