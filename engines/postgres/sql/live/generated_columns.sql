-- Each generated column, with a column that it is computed from. Version 15 moved that dependency
-- from the column to its expression.
SELECT nspname, relname, made.attname, source.attname
  FROM pg_attribute made
  JOIN pg_attrdef d ON adrelid = made.attrelid AND adnum = made.attnum
  JOIN pg_depend ON refobjid = adrelid AND refobjsubid <> adnum
                AND (classid, objid, objsubid) IN (('pg_attrdef'::regclass, d.oid, 0),
                                                   ('pg_class'::regclass, adrelid, adnum))
  JOIN pg_attribute source ON source.attrelid = adrelid AND source.attnum = refobjsubid
  JOIN pg_class c ON c.oid = adrelid JOIN pg_namespace n ON n.oid = relnamespace
 WHERE made.attgenerated = 's'
