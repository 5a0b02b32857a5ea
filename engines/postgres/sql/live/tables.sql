-- As ../tables.sql, from statistics alone. A standby counts no rows, and neither do counters that
-- were reset, so the planner's figure stands in. pg_stats hides the tables that we may not read.
-- Rows that a session loads and analyses at once, as in a restore, are counted again when it hands
-- in its counts. So n_live_tup is believed only as far as the planner or the inserts bear it out.
WITH @locked@, described AS MATERIALIZED (SELECT DISTINCT schemaname, tablename FROM pg_stats
), leaves AS (
  SELECT coalesce(pg_partition_root(c.oid), c.oid) AS root, c.reloptions, s.*, bytes,
         c.relispartition AND pg_partition_root(c.oid) <> (SELECT min(inhparent) FROM pg_inherits
                                                            WHERE inhrelid = c.oid) AS subpartitioned,
         live, greatest(0, n_mod_since_analyze - greatest(0, n_live_tup - live)) AS changed,
         bytes = 0 OR reltuples > 0 AND (described.tablename IS NOT NULL OR relrowsecurity
                                         OR NOT has_table_privilege(c.oid, 'SELECT')) AS analyzed,
         heap_blks_hit + heap_blks_read + coalesce(idx_blks_hit + idx_blks_read, 0) AS buffers
    FROM pg_stat_user_tables s
    JOIN pg_statio_user_tables USING (relid)
    JOIN pg_class c ON c.oid = relid AND relkind IN ('r', 'm') AND relpersistence <> 't'
    LEFT JOIN described ON (described.schemaname, tablename) = (s.schemaname, s.relname),
         LATERAL (SELECT CASE WHEN c.oid IN (TABLE locked) THEN relpages * current_setting('block_size')::bigint
                              ELSE pg_relation_size(c.oid) END) size (bytes),
         LATERAL (SELECT CASE WHEN analyze_count + autoanalyze_count + vacuum_count + autovacuum_count = 0
                              THEN greatest(n_live_tup, reltuples)
                              WHEN reltuples <= 0 THEN n_live_tup
                              ELSE least(n_live_tup, greatest(reltuples, n_tup_ins - n_tup_del,
                                     round(reltuples::float8 * bytes / current_setting('block_size')::int / nullif(relpages, 0))))
                         END::float8) counted (live)
), roots AS (
  SELECT root, bool_or(subpartitioned) AS subpartitioned,
         string_agg(schemaname || E'\x1f' || relname || E'\x1f' || concat(array_to_string(reloptions, ',')) || ',',
                    E'\x1f' ORDER BY relid)
           FILTER (WHERE relid <> root) AS partitions,
         (array_agg(reloptions::text ORDER BY bytes DESC))[1]::text[] AS options,
         bool_and(analyzed OR live < 50) AS analyzed,
         CASE WHEN NOT pg_is_in_recovery() THEN sum(changed) END AS changed,
         sum(bytes) AS bytes, sum(live) AS live, sum(n_dead_tup) AS dead,
         sum(seq_scan) AS seq_scan, sum(seq_tup_read) AS seq_tup_read, sum(idx_scan) AS idx_scan,
         sum(n_tup_ins) AS inserts, sum(n_tup_upd) AS updates, sum(n_tup_hot_upd) AS heap_only,
         sum(n_tup_del) AS deletes, sum(vacuum_count + autovacuum_count) AS vacuums, sum(buffers) AS buffers
    FROM leaves GROUP BY root
)
SELECT nspname, relname, partitions, subpartitioned, array_to_string(options, ','),
       coalesce(o ->> 'fillfactor', '100'), coalesce((o ->> 'autovacuum_enabled')::bool, true),
       coalesce(o ->> 'autovacuum_vacuum_threshold', current_setting('autovacuum_vacuum_threshold')),
       coalesce(o ->> 'autovacuum_vacuum_scale_factor', current_setting('autovacuum_vacuum_scale_factor')),
       coalesce(o ->> 'autovacuum_analyze_threshold', current_setting('autovacuum_analyze_threshold')),
       coalesce(o ->> 'autovacuum_analyze_scale_factor', current_setting('autovacuum_analyze_scale_factor')),
       analyzed, changed, bytes, live, dead, NULL,
       seq_scan, seq_tup_read, idx_scan, inserts, updates, heap_only, deletes, vacuums, buffers
  FROM roots JOIN pg_class c ON c.oid = root JOIN pg_namespace n ON n.oid = relnamespace,
       LATERAL (SELECT jsonb_object_agg(option_name, option_value)
                  FROM pg_options_to_table(options)) own (o)
 ORDER BY nspname, relname
