-- One row for each root table, with its partitions added up. $1: see changes_since_analyze.sql.
WITH leaves AS (
  SELECT coalesce(pg_partition_root(c.oid), c.oid) AS root, c.reltuples, c.reloptions, s.*, pages.*,
         (SELECT count(*) FROM pg_partition_ancestors(c.oid)) > 2 AS subpartitioned,
         n_mod_since_analyze + CASE WHEN analyze_count + autoanalyze_count > 0 THEN 0
                                    WHEN $1::jsonb <> 'null'
                                    THEN coalesce(($1::jsonb ->> relid::text)::bigint, 0) END AS changed
    FROM pg_stat_user_tables s
    JOIN pg_class c ON c.oid = relid AND relkind IN ('r', 'm') AND relpersistence <> 't',
         @pgstattuple@.pgstattuple_approx(c.oid) pages
), roots AS (
  SELECT root, bool_or(subpartitioned) AS subpartitioned,
         string_agg(schemaname || E'\x1f' || relname || E'\x1f' || concat(array_to_string(reloptions, ',')) || ',',
                    E'\x1f' ORDER BY relid)
           FILTER (WHERE relid <> root) AS partitions,
         (array_agg(reloptions::text ORDER BY table_len DESC))[1]::text[] AS options,
         bool_and(table_len = 0 OR reltuples > 0 AND EXISTS (
           SELECT FROM pg_stats p WHERE (p.schemaname, p.tablename) = (leaves.schemaname, relname))) AS analyzed,
         sum(changed) AS changed, sum(table_len) AS bytes, sum(approx_tuple_count) AS live,
         sum(dead_tuple_count) AS dead, sum(approx_free_space) / nullif(sum(table_len), 0) AS free,
         sum(seq_scan) AS seq_scan, sum(seq_tup_read) AS seq_tup_read, sum(idx_scan) AS idx_scan,
         sum(n_tup_ins) AS inserts, sum(n_tup_upd) AS updates, sum(n_tup_hot_upd) AS heap_only,
         sum(n_tup_del) AS deletes, sum(vacuum_count + autovacuum_count) AS vacuums
    FROM leaves GROUP BY root
)
SELECT nspname, relname, partitions, subpartitioned, array_to_string(options, ','),
       coalesce(o ->> 'fillfactor', '100'), coalesce((o ->> 'autovacuum_enabled')::bool, true),
       coalesce(o ->> 'autovacuum_vacuum_threshold', current_setting('autovacuum_vacuum_threshold')),
       coalesce(o ->> 'autovacuum_vacuum_scale_factor', current_setting('autovacuum_vacuum_scale_factor')),
       coalesce(o ->> 'autovacuum_analyze_threshold', current_setting('autovacuum_analyze_threshold')),
       coalesce(o ->> 'autovacuum_analyze_scale_factor', current_setting('autovacuum_analyze_scale_factor')),
       analyzed, changed, bytes, live, dead, free,
       seq_scan, seq_tup_read, idx_scan, inserts, updates, heap_only, deletes, vacuums
  FROM roots JOIN pg_class c ON c.oid = root JOIN pg_namespace n ON n.oid = relnamespace,
       LATERAL (SELECT jsonb_object_agg(option_name, option_value)
                  FROM pg_options_to_table(options)) own (o)
 ORDER BY nspname, relname
