headroom_tests(lexer headroom_sql)
