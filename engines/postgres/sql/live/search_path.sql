-- Another session's path is not to be seen, so every schema is on ours, the most used first.
SELECT nspname FROM pg_namespace LEFT JOIN pg_stat_user_tables ON schemaname = nspname
 WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
 GROUP BY nspname ORDER BY sum(seq_scan + coalesce(idx_scan, 0)) DESC NULLS LAST, nspname
