-- Every table, view and index, and those of $1 that have since been dropped. A session's counts
-- reach the shared ones only between transactions, so each figure is the sum of both.
SELECT o.oid, c.relkind, coalesce(i.indrelid, o.oid), n.nspname, root.relname, c.relfilenode, c.relpages,
       pg_stat_get_numscans(o.oid) + pg_stat_get_xact_numscans(o.oid),
       pg_stat_get_tuples_returned(o.oid) + pg_stat_get_xact_tuples_returned(o.oid),
       pg_stat_get_tuples_inserted(o.oid) + pg_stat_get_xact_tuples_inserted(o.oid),
       pg_stat_get_tuples_updated(o.oid) + pg_stat_get_xact_tuples_updated(o.oid),
       pg_stat_get_tuples_deleted(o.oid) + pg_stat_get_xact_tuples_deleted(o.oid),
       (SELECT count(*) FROM pg_constraint WHERE conrelid = o.oid AND contype IN ('c', 'f') AND convalidated)
       + (SELECT count(*) FROM pg_attribute WHERE attrelid = o.oid AND attnum > 0 AND attnotnull AND NOT atthasmissing),
       (SELECT count(*) FROM pg_constraint WHERE conrelid = o.oid AND NOT convalidated), c.relispartition
  FROM (SELECT oid FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p', 'm', 'v', 'i', 'I')
        UNION SELECT unnest($1::oid[])) o
  LEFT JOIN pg_class c ON c.oid = o.oid
  LEFT JOIN pg_index i ON i.indexrelid = o.oid
  LEFT JOIN pg_class root ON root.oid = coalesce(pg_partition_root(coalesce(i.indrelid, c.oid)), i.indrelid, c.oid)
  LEFT JOIN pg_namespace n ON n.oid = root.relnamespace
 WHERE n.nspname IS NULL OR n.nspname NOT LIKE 'pg\_toast%'
