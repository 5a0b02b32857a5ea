-- What a copy needs, in the order to make it: with a table its stored columns, and with a routine or
-- a trigger its SQL mode. Triggers come after the rows.
SELECT kind, name, detail FROM (
  SELECT CASE t.table_type WHEN 'SEQUENCE' THEN 1 ELSE 2 END AS place,
         if(t.table_type IN ('SEQUENCE', 'VIEW'), t.table_type, 'TABLE') AS kind, t.table_name AS name,
         c.names AS detail
    FROM information_schema.tables t
    LEFT JOIN (SELECT table_name, group_concat(concat('`', replace(column_name, '`', '``'), '`')) AS names
                 FROM information_schema.columns
                WHERE table_schema = database() AND coalesce(generation_expression, '') = ''
                GROUP BY BINARY table_name, table_name) c
      ON BINARY c.table_name = t.table_name
   WHERE t.table_schema = database()
  UNION ALL
  SELECT 3, routine_type, routine_name, sql_mode FROM information_schema.routines WHERE routine_schema = database()
  UNION ALL
  SELECT 3 + action_order, 'TRIGGER', trigger_name, sql_mode
    FROM information_schema.triggers WHERE trigger_schema = database()) objects
 ORDER BY place, name
