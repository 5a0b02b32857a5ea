SELECT sum(pg_relation_size(oid)) / current_setting('block_size')::int FROM pg_class
 WHERE oid = $1::regclass OR oid IN (SELECT relid FROM pg_partition_tree($1::regclass))
