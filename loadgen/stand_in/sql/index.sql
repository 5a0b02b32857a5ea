-- For the index, or each of its parts: its name, its predicate, and how to put its options back.
SELECT oid::regclass, coalesce(pg_get_expr(indpred, indrelid), 'true'), indisunique,
       coalesce('SET (' || array_to_string(reloptions, ', ') || ')', 'RESET (fillfactor)')
  FROM pg_class JOIN pg_index ON indexrelid = oid
 WHERE relkind = 'i' AND (oid = to_regclass($1) OR oid IN (SELECT relid FROM pg_partition_tree(to_regclass($1))))
