SELECT current_setting('max_connections')::int
       - current_setting('superuser_reserved_connections')::int
       - (SELECT sum(numbackends) FROM pg_stat_database)
