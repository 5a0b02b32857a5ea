-- A partitioned table that was never analysed as a whole borrows its largest partition's statistics.
SELECT nspname, c.relname, attname,
       CASE WHEN t.typtype = 'e' THEN 'enum ' ELSE '' END || format_type(atttypid, NULL),
       NOT attnotnull,
       t.typcategory IN ('B', 'D', 'E', 'I', 'N', 'S', 'T', 'V') OR t.typname IN ('uuid', 'bytea'),
       stats.distinct_values, stats.null_frac, stats.avg_width, key.last, key.largest,
       stats.correlation, coalesce(attstattarget, -1),
       (SELECT option_value FROM pg_options_to_table(attoptions) WHERE option_name = 'n_distinct')
  FROM pg_class c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_attribute a ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
  JOIN pg_type t ON t.oid = atttypid
  LEFT JOIN LATERAL (
    SELECT CASE WHEN n_distinct < 0 THEN -n_distinct * greatest(part.reltuples, 1) ELSE n_distinct END
             AS distinct_values, null_frac, avg_width, correlation
      FROM (SELECT c.oid UNION SELECT relid FROM pg_partition_tree(c.oid)) tree
      JOIN pg_class part ON part.oid = tree.oid
      JOIN pg_namespace space ON space.oid = part.relnamespace,
           LATERAL (SELECT * FROM pg_stats s
                     WHERE (s.schemaname, s.tablename, s.attname) = (space.nspname, part.relname, a.attname)
                     LIMIT 1) s
     ORDER BY part.reltuples DESC LIMIT 1) stats ON true
  LEFT JOIN LATERAL (
    SELECT coalesce(pg_sequence_last_value(seqrelid), seqstart - 1) AS last,
           least(seqmax, 2::numeric ^ (8 * attlen - 1) - 1) AS largest
      FROM pg_sequence
     WHERE t.typname IN ('int2', 'int4', 'int8') AND seqincrement > 0 AND NOT seqcycle
       AND (atthasdef OR attidentity <> '')
       AND seqrelid IN (SELECT objid FROM pg_depend
                         WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid AND refobjsubid = attnum
                        UNION ALL
                        SELECT refobjid FROM pg_attrdef d
                          JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid
                         WHERE adrelid = c.oid AND adnum = attnum)
     LIMIT 1) key ON true
 WHERE c.relkind IN ('r', 'p', 'm') AND NOT c.relispartition AND c.relpersistence <> 't'
   AND nspname NOT IN ('pg_catalog', 'information_schema')
 ORDER BY c.oid, attnum
