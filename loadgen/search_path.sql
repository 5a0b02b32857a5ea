-- The statement, if one is needed, that lets a load reach the names in $1, which has one a line.
WITH object AS (
  SELECT relname AS name, relnamespace AS namespace, pg_table_is_visible(oid) AS visible,
         NOT EXISTS (SELECT FROM pg_depend
                      WHERE classid = 'pg_class'::regclass AND objid = pg_class.oid
                        AND deptype = 'e') AS is_own_table
    FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't'
  UNION ALL
  SELECT proname, pronamespace, pg_function_is_visible(oid), false FROM pg_proc
), own AS (
  SELECT object.*, nspname FROM object JOIN pg_namespace ON pg_namespace.oid = namespace
   WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
), needed AS (
  SELECT min(nspname::text) AS schema FROM own
   WHERE name = ANY (string_to_array($1::text, E'\n'))
     AND name NOT IN (SELECT name FROM object WHERE visible)
   GROUP BY name HAVING count(DISTINCT nspname) = 1
  UNION
  SELECT min(nspname::text) FROM own WHERE is_own_table AND $1::text = ''
  HAVING count(DISTINCT nspname) = 1 AND NOT bool_or(visible)
)
SELECT format('ALTER DATABASE %I SET search_path = "$user", public, %s', current_database(),
              string_agg(quote_ident(schema), ', ' ORDER BY schema))
  FROM needed
 WHERE NOT EXISTS (SELECT FROM pg_settings WHERE name = 'search_path' AND source = 'database')
HAVING count(*) > 0
