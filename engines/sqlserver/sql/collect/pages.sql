-- How full the leaf pages are. Only this query reads the tables' own pages: 1% of an index of
-- 10,000 pages or more, and all of a smaller one. It takes the most used first, up to this many.
DECLARE @most_pages bigint = 200000;
WITH sized AS (
  SELECT /* headroom */ p.object_id, p.index_id, SUM(p.in_row_data_page_count) AS leaf_pages
    FROM sys.dm_db_partition_stats AS p
    JOIN sys.objects AS t ON t.object_id = p.object_id
   WHERE t.type = 'U' AND t.is_ms_shipped = 0
   GROUP BY p.object_id, p.index_id
  HAVING SUM(p.in_row_data_page_count) >= 16
), queued AS (
  SELECT sized.object_id, sized.index_id,
         SUM(CASE WHEN sized.leaf_pages < 10000 THEN sized.leaf_pages ELSE sized.leaf_pages / 100 END)
           OVER (ORDER BY u.user_seeks + u.user_scans + u.user_updates DESC, sized.object_id, sized.index_id) AS pages_so_far
    FROM sized
    LEFT JOIN sys.dm_db_index_usage_stats AS u
      ON u.database_id = DB_ID() AND u.object_id = sized.object_id AND u.index_id = sized.index_id
), chosen AS (
  SELECT TOP (1000) queued.object_id, queued.index_id
    FROM queued
   WHERE queued.pages_so_far <= @most_pages
   ORDER BY queued.pages_so_far
)
SELECT 'pages' AS result,
       OBJECT_SCHEMA_NAME(i.object_id) AS schema_name,
       OBJECT_NAME(i.object_id) AS table_name,
       i.name AS index_name,
       SUM(s.page_count) AS page_count,
       CAST(SUM(s.avg_page_space_used_in_percent * s.page_count) / SUM(s.page_count) AS decimal(5, 1)) AS avg_page_space_used_in_percent,
       CAST(SUM(s.avg_fragmentation_in_percent * s.page_count) / SUM(s.page_count) AS decimal(5, 1)) AS avg_fragmentation_in_percent
  FROM chosen
  JOIN sys.indexes AS i ON i.object_id = chosen.object_id AND i.index_id = chosen.index_id
 CROSS APPLY sys.dm_db_index_physical_stats(DB_ID(), chosen.object_id, chosen.index_id, NULL, 'SAMPLED') AS s
 WHERE s.index_level = 0 AND s.alloc_unit_type_desc = N'IN_ROW_DATA' AND s.page_count > 0
 GROUP BY i.object_id, i.name;
