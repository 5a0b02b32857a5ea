-- A domain counts as its base type. Indexes and checks of a partition count for its root.
WITH uses AS MATERIALIZED (
  SELECT coalesce(pg_partition_root(refobjid), refobjid) AS root, attname,
         bool_or(classid = 'pg_class'::regclass OR contype IN ('p', 'u')) AS is_indexed,
         bool_or(contype = 'c' OR indpred IS NOT NULL) AS is_checked
    FROM pg_depend
    JOIN pg_attribute ON (attrelid, attnum) = (refobjid, refobjsubid)
    LEFT JOIN pg_index ON classid = 'pg_class'::regclass AND indexrelid = objid
    LEFT JOIN pg_constraint k ON classid = 'pg_constraint'::regclass AND k.oid = objid
   WHERE refclassid = 'pg_class'::regclass AND (indexrelid IS NOT NULL OR k.oid IS NOT NULL)
   GROUP BY 1, 2
), splits AS MATERIALIZED (
  SELECT DISTINCT pg_partition_root(partrelid) AS root, attname
    FROM pg_partitioned_table JOIN pg_attribute ON attrelid = partrelid AND attnum = ANY (partattrs)
), stats AS MATERIALIZED (
  SELECT DISTINCT ON (1, 2) coalesce(pg_partition_root(c.oid), c.oid) AS root, attname, null_frac,
         CASE WHEN n_distinct < 0 THEN -n_distinct * greatest(reltuples, 1) ELSE n_distinct END AS distinct_values,
         CASE WHEN avg_width <= 100 THEN array_to_string(most_common_vals, E'\x1f') END AS common,
         array_to_string(most_common_freqs, E'\x1f') AS shares
    FROM pg_stats JOIN pg_namespace n ON nspname = schemaname
    JOIN pg_class c ON relnamespace = n.oid AND relname = tablename
   WHERE schemaname NOT IN ('pg_catalog', 'information_schema')
   ORDER BY 1, 2, reltuples DESC)
SELECT format('%I.%I', nspname, c.relname), a.attname, format_type(base.oid, NULL),
       CASE WHEN base.typcategory IN ('B', 'E') THEN 'label'
            WHEN base.typname IN ('int2', 'int4', 'int8') THEN 'integer'
            WHEN base.typname IN ('float4', 'float8', 'numeric') THEN 'real'
            WHEN base.typname IN ('timestamp', 'timestamptz', 'date') THEN 'time'
            WHEN base.typname IN ('json', 'jsonb') THEN 'json'
            WHEN base.typname IN ('interval', 'uuid', 'bytea') THEN base.typname::text
            WHEN base.typcategory = 'S' THEN 'text'
            WHEN base.typcategory = 'A' THEN 'array' ELSE 'other' END,
       CASE WHEN base.typcategory = 'S' THEN greatest(atttypmod, t.typtypmod, 4) - 4 END,
       attgenerated <> '',
       attidentity <> '' OR coalesce(adbin::text ~ '{(FUNCEXPR[^}]*:funcformat 0|SQLVALUEFUNCTION)', false)
                            AND base.typcategory IN ('D', 'N', 'U'),
       is_indexed, is_checked, splits.root IS NOT NULL, distinct_values, null_frac, common, shares
  FROM pg_class c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_attribute a ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
  JOIN pg_type t ON t.oid = atttypid
  JOIN pg_type base ON base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
  LEFT JOIN pg_attrdef ON (adrelid, adnum) = (c.oid, attnum)
  LEFT JOIN uses ON (uses.root, uses.attname) = (c.oid, a.attname)
  LEFT JOIN splits ON (splits.root, splits.attname) = (c.oid, a.attname)
  LEFT JOIN stats ON (stats.root, stats.attname) = (c.oid, a.attname)
 WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence <> 't'
   AND nspname NOT IN ('pg_catalog', 'information_schema', 'pg_toast', 'headroom_probes') AND nspname !~ '^pg_(toast_)?temp'
 ORDER BY c.oid, attnum
