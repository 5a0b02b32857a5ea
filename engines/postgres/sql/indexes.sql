-- One row for each index, with the indexes of partitions added up under their root's.
WITH leaves AS (
  SELECT coalesce(pg_partition_root(c.oid), c.oid) AS root, pg_relation_size(c.oid) AS bytes,
         idx_scan, idx_tup_read, pages.*
    FROM pg_stat_user_indexes s
    JOIN pg_class c ON c.oid = s.indexrelid AND relkind = 'i' AND relpersistence <> 't'
    JOIN pg_index i ON i.indexrelid = c.oid
    LEFT JOIN LATERAL (
      SELECT leaf_pages, nullif(avg_leaf_density, 'NaN') AS density, empty_pages + deleted_pages AS unused
        FROM @pgstattuple@.pgstatindex(
               CASE WHEN indisvalid AND relam = (SELECT oid FROM pg_am WHERE amname = 'btree')
                    THEN c.oid::regclass END)) pages ON true
), roots AS (
  SELECT root, sum(bytes) AS bytes, sum(idx_scan) AS scans, sum(idx_tup_read) AS entries,
         sum(density * leaf_pages) / nullif(sum(leaf_pages), 0) / 100 AS density,
         sum(unused) * current_setting('block_size')::float8 / nullif(sum(bytes), 0) AS unused
    FROM leaves GROUP BY root
)
SELECT n.nspname, c.relname, tn.nspname, t.relname, amname, pg_get_expr(indpred, indrelid), indisunique,
       indisreplident OR indisprimary OR indisexclusion
         OR EXISTS (SELECT FROM pg_constraint WHERE conindid = root),
       indisvalid, pg_get_indexdef(root), bytes, density, unused, scans, entries
  FROM roots
  JOIN pg_index ON indexrelid = root
  JOIN pg_class c ON c.oid = root JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_am ON pg_am.oid = c.relam
  JOIN pg_class t ON t.oid = coalesce(pg_partition_root(indrelid), indrelid)
  JOIN pg_namespace tn ON tn.oid = t.relnamespace
 ORDER BY tn.nspname, t.relname, c.relname
