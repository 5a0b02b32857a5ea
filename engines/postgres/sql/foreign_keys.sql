SELECT conname, cn.nspname, c.relname,
       (SELECT string_agg(attname, E'\x1f' ORDER BY array_position(conkey, attnum))
          FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)),
       pn.nspname, p.relname,
       (SELECT string_agg(attname, E'\x1f' ORDER BY array_position(confkey, attnum))
          FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey)),
       CASE confdeltype WHEN 'c' THEN 'cascade' WHEN 'n' THEN 'set null' WHEN 'd' THEN 'set default'
                        WHEN 'r' THEN 'restrict' ELSE 'no action' END
  FROM pg_constraint
  JOIN pg_class c ON c.oid = coalesce(pg_partition_root(conrelid), conrelid)
  JOIN pg_namespace cn ON cn.oid = c.relnamespace
  JOIN pg_class p ON p.oid = coalesce(pg_partition_root(confrelid), confrelid)
  JOIN pg_namespace pn ON pn.oid = p.relnamespace
 WHERE contype = 'f' AND conparentid = 0
 ORDER BY cn.nspname, c.relname, conname
