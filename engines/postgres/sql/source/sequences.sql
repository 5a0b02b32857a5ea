-- Those that no column owns, as far as we may read them.
SELECT format('%I.%I', nspname, relname), pg_sequence_last_value(c.oid)
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
 WHERE CASE WHEN relkind = 'S' THEN has_sequence_privilege(c.oid, 'SELECT, USAGE') END
   AND relpersistence = 'p' AND nspname NOT IN ('pg_catalog', 'information_schema', 'pg_toast', 'headroom_probes') AND nspname !~ '^pg_(toast_)?temp'
   AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype IN ('a', 'i', 'e'))
