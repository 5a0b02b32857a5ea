-- The tables' columns, and how far their identity columns have counted.
SELECT /* headroom */ 'columns' AS result,
       SCHEMA_NAME(t.schema_id) AS schema_name,
       t.name AS table_name,
       c.name AS column_name,
       COALESCE(TYPE_NAME(c.system_type_id), TYPE_NAME(c.user_type_id)) AS type_name,
       c.max_length AS max_length,
       c.is_nullable AS is_nullable,
       CAST(n.last_value AS decimal(38, 0)) AS last_identity
  FROM sys.objects AS t
  JOIN sys.columns AS c ON c.object_id = t.object_id
  LEFT JOIN sys.identity_columns AS n ON n.object_id = c.object_id AND n.column_id = c.column_id
 WHERE t.type = 'U' AND t.is_ms_shipped = 0
 ORDER BY t.schema_id, t.name, c.column_id;
