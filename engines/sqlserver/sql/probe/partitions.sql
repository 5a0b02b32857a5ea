-- Each partition of each table and index. A rebuild gives it a new id.
SELECT /* headroom */ p.object_id AS object_id,
       OBJECT_SCHEMA_NAME(p.object_id) AS schema_name,
       OBJECT_NAME(p.object_id) AS table_name,
       p.index_id AS index_id,
       p.partition_id AS partition_id,
       p.row_count AS row_count,
       o.leaf_insert_count AS inserted,
       o.leaf_update_count + o.leaf_delete_count + o.leaf_ghost_count AS changed
  FROM sys.dm_db_partition_stats AS p
  JOIN sys.objects AS t ON t.object_id = p.object_id
  LEFT JOIN sys.dm_db_index_operational_stats(DB_ID(), NULL, NULL, NULL) AS o
    ON o.object_id = p.object_id AND o.index_id = p.index_id AND o.partition_number = p.partition_number
 WHERE t.type = 'U' AND t.is_ms_shipped = 0;
