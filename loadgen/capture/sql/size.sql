SELECT sum(pg_relation_size(oid)) / current_setting('block_size')::int, sum(greatest(reltuples, 0)),
       count(*) = 1 AND bool_and(oid = $1::regclass)
  FROM pg_class
 WHERE relkind = 'r' AND (oid = $1::regclass OR oid IN (SELECT relid FROM pg_partition_tree($1::regclass)))
