-- What may list a column's values: each CHECK of a table, with no column; each CHECK of a column's
-- domains; and, with no CHECK, a type that is boolean or an enum. Asking for the CHECK of a locked
-- table would wait for its lock.
WITH RECURSIVE tables AS (
  SELECT c.oid, nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
   WHERE relkind IN ('r', 'p', 'm') AND NOT relispartition AND relpersistence <> 't'
     AND nspname NOT IN ('pg_catalog', 'information_schema')
), types AS (
  SELECT nspname, relname, attname, atttypid AS type
    FROM tables JOIN pg_attribute ON attrelid = tables.oid AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT nspname, relname, attname, typbasetype FROM types JOIN pg_type t ON t.oid = type AND typtype = 'd'
)
SELECT nspname, relname, NULL::name, pg_get_constraintdef(k.oid)
  FROM tables JOIN pg_constraint k ON conrelid = tables.oid
 WHERE contype = 'c' AND convalidated
   AND NOT EXISTS (SELECT FROM pg_locks WHERE relation = conrelid AND mode = 'AccessExclusiveLock')
UNION ALL
SELECT nspname, relname, attname, pg_get_constraintdef(k.oid)
  FROM types JOIN pg_constraint k ON contypid = type WHERE contype = 'c' AND convalidated
UNION ALL
SELECT nspname, relname, attname, NULL
  FROM types JOIN pg_type t ON t.oid = type WHERE typtype = 'e' OR t.oid = 'boolean'::regtype
