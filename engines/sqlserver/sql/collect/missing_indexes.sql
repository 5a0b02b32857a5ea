-- The indexes that the optimiser has looked for since the instance started. It remembers 600.
SELECT /* headroom */ 'missing_indexes' AS result,
       OBJECT_SCHEMA_NAME(d.object_id) AS schema_name,
       OBJECT_NAME(d.object_id) AS table_name,
       s.user_seeks AS user_seeks,
       s.user_scans AS user_scans,
       CAST(s.avg_total_user_cost AS decimal(18, 2)) AS avg_total_user_cost,
       CAST(s.avg_user_impact AS decimal(5, 1)) AS avg_user_impact,
       REPLACE(d.equality_columns, N'], [', N'] [') AS equality_columns,
       REPLACE(d.inequality_columns, N'], [', N'] [') AS inequality_columns,
       REPLACE(d.included_columns, N'], [', N'] [') AS included_columns
  FROM sys.dm_db_missing_index_details AS d
  JOIN sys.dm_db_missing_index_groups AS g ON g.index_handle = d.index_handle
  JOIN sys.dm_db_missing_index_group_stats AS s ON s.group_handle = g.index_group_handle
 WHERE d.database_id = DB_ID() AND OBJECT_NAME(d.object_id) IS NOT NULL
 ORDER BY s.avg_total_user_cost * s.avg_user_impact * (s.user_seeks + s.user_scans) DESC;
