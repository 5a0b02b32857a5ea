-- What it takes to build each index again: a row for it, and one for each index of a partition under it.
-- A live store's locked tables are left out.
WITH @locked@
SELECT rn.nspname, r.relname, tn.nspname, t.relname, c.relname,
       substr(left(definition, length(definition) - length(predicate)),
              length(format('CREATE %sINDEX %I ON %s%I.%I ', CASE WHEN indisunique THEN 'UNIQUE ' END, c.relname,
                            CASE c.relkind WHEN 'I' THEN 'ONLY ' END, tn.nspname, t.relname)) + 1)
         || coalesce(' TABLESPACE ' || quote_ident(spcname), '') || predicate,
       concat_ws(chr(31),
         'COMMENT ON INDEX ' || own_name || ' IS ' || quote_literal(obj_description(c.oid, 'pg_class')) || ';',
         CASE WHEN indisclustered
              THEN format('ALTER TABLE %I.%I CLUSTER ON %I;', tn.nspname, t.relname, c.relname) END,
         (SELECT string_agg(format('ALTER INDEX %s ALTER COLUMN %s SET STATISTICS %s;', own_name, attnum, attstattarget),
                            chr(31) ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = c.oid AND attstattarget >= 0))
  FROM pg_index
  JOIN pg_class c ON c.oid = indexrelid AND c.relpersistence <> 't'
  JOIN pg_class r ON r.oid = coalesce(pg_partition_root(c.oid), c.oid)
  JOIN pg_namespace rn ON rn.oid = r.relnamespace
  JOIN pg_class t ON t.oid = indrelid AND t.relkind <> 't'
  JOIN pg_namespace tn ON tn.oid = t.relnamespace AND tn.nspname NOT IN ('pg_catalog', 'information_schema')
  LEFT JOIN pg_tablespace s ON s.oid = c.reltablespace,
       LATERAL (SELECT pg_get_indexdef(c.oid) AS definition, format('%I.%I', tn.nspname, c.relname) AS own_name,
                       coalesce(' WHERE ' || pg_get_expr(indpred, indrelid), '') AS predicate) texts
 WHERE indrelid NOT IN (TABLE locked)
 ORDER BY c.oid <> r.oid, tn.nspname, t.relname
