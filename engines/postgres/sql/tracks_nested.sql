SELECT current_setting('pg_stat_statements.track') = 'all'
