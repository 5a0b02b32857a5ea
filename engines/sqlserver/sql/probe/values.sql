-- What the optimiser's histograms say of the columns that lead them.
SELECT /* headroom */ SCHEMA_NAME(t.schema_id) AS schema_name,
       t.name AS table_name,
       COL_NAME(c.object_id, c.column_id) AS column_name,
       COUNT(h.range_high_key) + SUM(h.distinct_range_rows) AS distinct_values,
       SUM(CASE WHEN h.range_high_key IS NULL THEN h.equal_rows ELSE 0 END)
         / NULLIF(SUM(h.equal_rows + h.range_rows), 0) AS null_share
  FROM sys.objects AS t
  JOIN sys.stats AS s ON s.object_id = t.object_id
  JOIN sys.stats_columns AS c ON c.object_id = s.object_id AND c.stats_id = s.stats_id
 CROSS APPLY sys.dm_db_stats_histogram(s.object_id, s.stats_id) AS h
 WHERE t.type = 'U' AND t.is_ms_shipped = 0 AND s.has_filter = 0 AND c.stats_column_id = 1
 GROUP BY t.schema_id, t.name, c.object_id, c.column_id, s.stats_id;
