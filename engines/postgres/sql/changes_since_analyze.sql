-- Rows changed since each table's last ANALYZE, by oid. $1 is what the source of this clone knew.
SELECT CASE WHEN $1::jsonb = 'null' THEN $1::jsonb ELSE coalesce(jsonb_object_agg(relid,
         n_mod_since_analyze + CASE WHEN analyze_count + autoanalyze_count > 0 THEN 0
                                    ELSE coalesce(($1::jsonb ->> relid::text)::bigint, 0) END), '{}')
       END
  FROM pg_stat_user_tables
