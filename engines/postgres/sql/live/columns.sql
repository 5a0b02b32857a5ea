-- As ../columns.sql, but it takes no lock on a table, and leaves out the sequences that we may not read.
WITH @locked@, stats AS MATERIALIZED (
  SELECT DISTINCT ON (1, 2) coalesce(pg_partition_root(c.oid), c.oid) AS root, attname, null_frac, avg_width,
         CASE WHEN n_distinct < 0 THEN -n_distinct * greatest(reltuples, 1) ELSE n_distinct END AS distinct_values
    FROM pg_stats JOIN pg_namespace n ON nspname = schemaname
    JOIN pg_class c ON relnamespace = n.oid AND relname = tablename
   WHERE schemaname NOT IN ('pg_catalog', 'information_schema')
   ORDER BY 1, 2, reltuples DESC
), keys AS MATERIALIZED (
  SELECT DISTINCT ON (1, 2) owner, place, seqmax,
         CASE WHEN has_sequence_privilege(seqrelid, 'SELECT, USAGE') AND seqrelid NOT IN (TABLE locked)
                   AND (relpersistence = 'p' OR relpersistence = 'u' AND NOT pg_is_in_recovery())
              THEN coalesce(pg_sequence_last_value(seqrelid), seqstart - 1) END AS last
    FROM pg_sequence JOIN pg_class s ON s.oid = seqrelid
    JOIN (SELECT objid, refobjid, refobjsubid FROM pg_depend
           WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass
          UNION ALL
          SELECT refobjid, adrelid, adnum FROM pg_attrdef d
            JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid
         ) feeds (sequence, owner, place) ON sequence = seqrelid
   WHERE seqincrement > 0 AND NOT seqcycle
)
SELECT nspname, c.relname, a.attname,
       CASE WHEN t.typtype = 'e' THEN 'enum ' ELSE '' END || format_type(atttypid, NULL),
       NOT attnotnull,
       t.typcategory IN ('B', 'D', 'E', 'I', 'N', 'S', 'T', 'V') OR t.typname IN ('uuid', 'bytea'),
       distinct_values, null_frac, avg_width, last,
       CASE WHEN seqmax IS NOT NULL THEN least(seqmax, 2::numeric ^ (8 * attlen - 1) - 1) END
  FROM pg_class c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_attribute a ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
  JOIN pg_type t ON t.oid = atttypid
  LEFT JOIN stats ON root = c.oid AND stats.attname = a.attname
  LEFT JOIN keys ON owner = c.oid AND place = attnum AND t.typname IN ('int2', 'int4', 'int8')
                AND (atthasdef OR attidentity <> '')
 WHERE c.relkind IN ('r', 'p', 'm') AND NOT c.relispartition AND c.relpersistence <> 't'
   AND nspname NOT IN ('pg_catalog', 'information_schema')
 ORDER BY c.oid, attnum
