-- Every index and heap, with its size and its use. Lists of columns hold no comma, which sqlcmd
-- would not quote.
SELECT /* headroom */ 'indexes' AS result,
       SCHEMA_NAME(t.schema_id) AS schema_name,
       t.name AS table_name,
       i.name AS index_name,
       i.type_desc AS type_desc,
       i.is_unique AS is_unique,
       CASE WHEN i.is_primary_key = 1 OR i.is_unique_constraint = 1 THEN 1 ELSE 0 END AS is_constraint,
       i.is_disabled AS is_disabled,
       i.fill_factor AS fill_factor,
       CASE WHEN i.data_space_id < 32768 THEN FILEGROUP_NAME(i.data_space_id) END AS filegroup_name,
       sizes.row_count AS row_count,
       sizes.used_page_count AS used_page_count,
       COALESCE(u.user_seeks, 0) AS user_seeks,
       COALESCE(u.user_scans, 0) AS user_scans,
       COALESCE(u.user_lookups, 0) AS user_lookups,
       COALESCE(leaves.leaf_inserts, 0) AS leaf_inserts,
       COALESCE(leaves.leaf_updates, 0) AS leaf_updates,
       COALESCE(leaves.leaf_deletes, 0) AS leaf_deletes,
       COALESCE(leaves.leaf_allocations, 0) AS leaf_allocations,
       st.modification_counter AS modification_counter,
       CAST((SELECT QUOTENAME(COL_NAME(k.object_id, k.column_id))
                    + CASE WHEN k.is_descending_key = 1 THEN N' DESC ' ELSE N' ' END
               FROM sys.index_columns AS k
              WHERE k.object_id = i.object_id AND k.index_id = i.index_id AND k.key_ordinal > 0
              ORDER BY k.key_ordinal
                FOR XML PATH('')) AS nvarchar(4000)) AS key_columns,
       CAST((SELECT QUOTENAME(COL_NAME(k.object_id, k.column_id)) + N' '
               FROM sys.index_columns AS k
              WHERE k.object_id = i.object_id AND k.index_id = i.index_id AND k.is_included_column = 1
              ORDER BY k.index_column_id
                FOR XML PATH('')) AS nvarchar(4000)) AS included_columns,
       CAST(i.filter_definition AS nvarchar(4000)) AS filter_definition
  FROM sys.objects AS t
  JOIN sys.indexes AS i ON i.object_id = t.object_id
  LEFT JOIN (SELECT p.object_id, p.index_id,
                    SUM(p.row_count) AS row_count,
                    SUM(p.used_page_count) AS used_page_count
               FROM sys.dm_db_partition_stats AS p
              GROUP BY p.object_id, p.index_id) AS sizes
    ON sizes.object_id = i.object_id AND sizes.index_id = i.index_id
  LEFT JOIN (SELECT o.object_id, o.index_id,
                    SUM(o.leaf_insert_count) AS leaf_inserts,
                    SUM(o.leaf_update_count) AS leaf_updates,
                    SUM(o.leaf_delete_count + o.leaf_ghost_count) AS leaf_deletes,
                    SUM(o.leaf_allocation_count) AS leaf_allocations
               FROM sys.dm_db_index_operational_stats(DB_ID(), NULL, NULL, NULL) AS o
              GROUP BY o.object_id, o.index_id) AS leaves
    ON leaves.object_id = i.object_id AND leaves.index_id = i.index_id
  LEFT JOIN sys.dm_db_index_usage_stats AS u
    ON u.database_id = DB_ID() AND u.object_id = i.object_id AND u.index_id = i.index_id
 OUTER APPLY sys.dm_db_stats_properties(i.object_id, i.index_id) AS st
 WHERE t.type = 'U' AND t.is_ms_shipped = 0 AND i.is_hypothetical = 0
 ORDER BY t.schema_id, t.name, i.index_id;
