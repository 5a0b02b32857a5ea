-- As ../indexes.sql, from statistics alone. An index of a locked table has no definition.
WITH @locked@, roots AS (
  SELECT coalesce(pg_partition_root(c.oid), c.oid) AS root, sum(idx_scan) AS scans, sum(idx_tup_read) AS entries,
         sum(CASE WHEN c.oid IN (TABLE locked) THEN relpages * current_setting('block_size')::bigint
                  ELSE pg_relation_size(c.oid) END) AS bytes
    FROM pg_stat_user_indexes s
    JOIN pg_class c ON c.oid = s.indexrelid AND relkind = 'i' AND relpersistence <> 't'
   GROUP BY 1
)
SELECT n.nspname, c.relname, tn.nspname, t.relname, amname,
       CASE WHEN indrelid NOT IN (TABLE locked) THEN pg_get_expr(indpred, indrelid) END, indisunique,
       indisreplident OR indisprimary OR indisexclusion OR root IN (SELECT conindid FROM pg_constraint),
       indisvalid, CASE WHEN indrelid NOT IN (TABLE locked) THEN pg_get_indexdef(root) END,
       bytes, NULL, 0, scans, entries
  FROM roots
  JOIN pg_index ON indexrelid = root
  JOIN pg_class c ON c.oid = root JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_am ON pg_am.oid = c.relam
  JOIN pg_class t ON t.oid = coalesce(pg_partition_root(indrelid), indrelid)
  JOIN pg_namespace tn ON tn.oid = t.relnamespace
 -- One that is being built is invalid too, and is no fault. The table's lock shows that to any login.
 WHERE indisvalid OR NOT EXISTS (
   SELECT FROM pg_locks JOIN pg_stat_progress_create_index p USING (pid)
    WHERE relation = indrelid AND database = p.datid AND mode = 'ShareUpdateExclusiveLock')
 ORDER BY tn.nspname, t.relname, c.relname
