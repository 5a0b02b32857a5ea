-- One row for each column of each foreign key.
SELECT /* headroom */ 'foreign_keys' AS result,
       OBJECT_SCHEMA_NAME(f.parent_object_id) AS schema_name,
       OBJECT_NAME(f.parent_object_id) AS table_name,
       f.name AS key_name,
       COL_NAME(c.parent_object_id, c.parent_column_id) AS column_name,
       OBJECT_SCHEMA_NAME(f.referenced_object_id) AS referenced_schema,
       OBJECT_NAME(f.referenced_object_id) AS referenced_table,
       COL_NAME(c.referenced_object_id, c.referenced_column_id) AS referenced_column,
       f.delete_referential_action_desc AS delete_action
  FROM sys.foreign_keys AS f
  JOIN sys.foreign_key_columns AS c ON c.constraint_object_id = f.object_id
 WHERE f.is_disabled = 0
 ORDER BY f.object_id, c.constraint_column_id;
