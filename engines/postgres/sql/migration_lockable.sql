SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
 WHERE oid >= 16384 AND relkind IN ('r', 'p') AND relpersistence <> 't' AND has_table_privilege(oid, 'UPDATE')
