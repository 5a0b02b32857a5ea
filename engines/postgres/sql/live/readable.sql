-- Each table and b-tree that is not locked: whether it is an index, its name, the oids of its
-- leaves, their pages and, for an index, how full its entries would make it. That estimate errs
-- on the full side, and needs a width for every key and a table that was vacuumed or analysed.
WITH @locked@, widths AS MATERIALIZED (
  SELECT schemaname, tablename, attname, max(avg_width) AS avg_width FROM pg_stats
   WHERE schemaname <> 'pg_catalog' GROUP BY 1, 2, 3
), entries AS (
  SELECT indexrelid,
         CASE WHEN bool_and(attlen > 0 OR avg_width IS NOT NULL)
              THEN 4 + 8 * ceil((8 + sum(CASE WHEN attlen > 0 THEN attlen ELSE avg_width END)) / 8.0) END AS bytes
    FROM pg_stat_user_indexes s JOIN pg_attribute a ON attrelid = indexrelid
    LEFT JOIN widths w ON (w.schemaname, tablename, w.attname) = (s.schemaname, relname, a.attname)
   GROUP BY indexrelid
), leaves AS (
  SELECT c.oid, relid,
         entries.bytes * (n_dead_tup + CASE WHEN coalesce(last_vacuum, last_autovacuum, last_analyze, last_autoanalyze) IS NULL THEN NULL
                                            WHEN indpred IS NULL THEN greatest(n_live_tup, c.reltuples)
                                            ELSE c.reltuples + n_mod_since_analyze END) AS filled
    FROM pg_stat_user_tables JOIN pg_index ON indrelid = relid AND indisvalid
    JOIN entries USING (indexrelid)
    JOIN pg_class c ON c.oid = indexrelid AND relam = (SELECT oid FROM pg_am WHERE amname = 'btree')
  UNION ALL
  SELECT relid, relid, NULL FROM pg_stat_user_tables
), sized AS (
  SELECT leaves.*, relkind, coalesce(pg_partition_root(c.oid), c.oid) AS root,
         CASE WHEN c.oid NOT IN (TABLE locked) AND relid NOT IN (TABLE locked)
              THEN pg_relation_size(c.oid) END AS bytes
    FROM leaves JOIN pg_class c USING (oid)
   WHERE relkind IN ('r', 'm', 'i') AND relpersistence <> 't'
)
SELECT sized.relkind = 'i', nspname, relname, string_agg(sized.oid::text, ','),
       sum(bytes) / current_setting('block_size')::int,
       CASE WHEN count(filled) = count(*) THEN sum(filled) / nullif(sum(bytes), 0) END
  FROM sized JOIN pg_class c ON c.oid = root JOIN pg_namespace n ON n.oid = relnamespace
 GROUP BY 1, 2, 3 HAVING count(bytes) = count(*)
