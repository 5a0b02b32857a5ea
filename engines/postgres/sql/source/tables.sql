-- One row for each leaf, under its root.
WITH @locked@
SELECT format('%I.%I', nspname, root.relname), nspname, root.relname,
       format('%I.%I', s.schemaname, c.relname),
       CASE WHEN is_locked THEN c.relpages
            ELSE pg_relation_size(c.oid) / current_setting('block_size')::int END,
       CASE WHEN is_locked THEN 0 ELSE pg_total_relation_size(c.oid) END,
       greatest(c.reltuples, n_live_tup), n_dead_tup, n_mod_since_analyze,
       EXISTS (SELECT FROM pg_stats WHERE (schemaname, tablename) = (s.schemaname, c.relname)),
       c.relallvisible > 0,
       CASE WHEN NOT has_schema_privilege(c.relnamespace, 'USAGE') THEN 'schema'
            WHEN NOT has_table_privilege(c.oid, 'SELECT') THEN 'table'
            WHEN row_security_active(c.oid) THEN 'rows' END,
       quote_ident(s.schemaname),
       CASE WHEN is_locked THEN true ELSE pg_relation_size(nullif(c.reltoastrelid, 0)) > 0 END
  FROM pg_class c
  JOIN pg_stat_user_tables s ON relid = c.oid
  JOIN pg_class root ON root.oid = coalesce(pg_partition_root(c.oid), c.oid)
  JOIN pg_namespace n ON n.oid = root.relnamespace,
       LATERAL (SELECT c.oid IN (TABLE locked)) state (is_locked)
 WHERE c.relkind = 'r' AND c.relpersistence <> 't' AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
   AND nspname NOT IN ('pg_catalog', 'information_schema', 'pg_toast', 'headroom_probes') AND nspname !~ '^pg_(toast_)?temp'
 ORDER BY root.oid, c.oid
