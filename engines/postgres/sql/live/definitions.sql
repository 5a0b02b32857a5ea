-- As ../definitions.sql, but without views while any table is locked: showing one locks its tables.
WITH @locked@, objects AS (
  SELECT true AS is_view, oid, relnamespace AS space, relname AS name FROM pg_class
   WHERE relkind = 'v' AND NOT EXISTS (TABLE locked)
  UNION ALL
  SELECT false, oid, pronamespace, proname FROM pg_proc
   WHERE prokind IN ('f', 'p') AND (prosrc <> '' OR NOT EXISTS (TABLE locked))
     AND prolang IN (SELECT oid FROM pg_language WHERE lanname IN ('sql', 'plpgsql')))
SELECT is_view, nspname, name,
       CASE WHEN is_view THEN pg_get_viewdef(o.oid) ELSE pg_get_functiondef(o.oid) END
  FROM objects o JOIN pg_namespace n ON n.oid = space
 WHERE nspname NOT IN ('pg_catalog', 'information_schema')
   AND o.oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')
