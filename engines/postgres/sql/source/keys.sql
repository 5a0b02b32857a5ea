-- Unique keys and foreign keys. Those of a partition count for its root.
WITH keys (owner, places, parent, parent_places) AS (
  SELECT indrelid, (indkey::int2[])[0:indnkeyatts - 1], NULL::oid, NULL::int2[] FROM pg_index
   WHERE indisunique AND indpred IS NULL AND indexprs IS NULL
  UNION ALL
  SELECT conrelid, conkey, confrelid, confkey FROM pg_constraint WHERE contype = 'f')
SELECT DISTINCT format('%I.%I', nspname, c.relname),
       (SELECT string_agg(attname, E'\x1f' ORDER BY n) FROM unnest(places) WITH ORDINALITY u (place, n)
          JOIN pg_attribute ON (attrelid, attnum) = (owner, place)),
       (SELECT format('%I.%I', nspname, relname) FROM pg_class p JOIN pg_namespace n ON n.oid = relnamespace
         WHERE p.oid = coalesce(pg_partition_root(parent), parent)),
       (SELECT string_agg(attname, E'\x1f' ORDER BY n) FROM unnest(parent_places) WITH ORDINALITY u (place, n)
          JOIN pg_attribute ON (attrelid, attnum) = (parent, place))
  FROM keys JOIN pg_class c ON c.oid = coalesce(pg_partition_root(owner), owner)
  JOIN pg_namespace n ON n.oid = relnamespace
 WHERE nspname NOT IN ('pg_catalog', 'information_schema', 'pg_toast', 'headroom_probes') AND nspname !~ '^pg_(toast_)?temp'
 ORDER BY 1, 2, 3, 4
