SELECT coalesce(sum(pg_total_relation_size(relid)), 0) FROM pg_stat_user_tables
