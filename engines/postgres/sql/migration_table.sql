-- A table's name as SQL, its bytes, and whether we may read it.
SELECT oid::regclass, pg_relation_size(oid), has_table_privilege(oid, 'SELECT') FROM pg_class WHERE oid = $1
