SELECT pid FROM pg_stat_activity WHERE state = 'active' AND starts_with(query, 'CREATE DATABASE ' || $1)
