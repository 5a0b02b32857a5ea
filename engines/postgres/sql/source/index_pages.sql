-- Of b-trees. The parts of a partitioned index are added up.
WITH @locked@
SELECT format('%I.%I', nspname, owner.relname), format('%I.%I', index_schema, root.relname),
       sum(CASE WHEN c.oid IN (TABLE locked) THEN c.relpages
                ELSE pg_relation_size(c.oid) / current_setting('block_size')::int END)
  FROM pg_index
  JOIN pg_class c ON c.oid = indexrelid AND relkind = 'i'
  JOIN pg_am m ON m.oid = c.relam AND amname = 'btree'
  JOIN pg_class root ON root.oid = coalesce(pg_partition_root(c.oid), c.oid)
  JOIN pg_class owner ON owner.oid = coalesce(pg_partition_root(indrelid), indrelid)
  JOIN pg_namespace n ON n.oid = owner.relnamespace,
       LATERAL (SELECT nspname FROM pg_namespace WHERE oid = root.relnamespace) its (index_schema)
 WHERE nspname NOT IN ('pg_catalog', 'information_schema', 'pg_toast', 'headroom_probes') AND nspname !~ '^pg_(toast_)?temp'
 GROUP BY 1, 2
