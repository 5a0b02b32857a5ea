-- The work of each statement in a database of ours. Query Store keeps counting across a
-- recompilation, where the plan cache starts again.
SELECT /* headroom */ SUM(r.count_executions) AS execution_count,
       SUM(r.count_executions * r.avg_duration) / 1000 AS total_elapsed_ms,
       MAX(r.max_duration) / 1000 AS max_elapsed_ms,
       SUM(r.count_executions * r.avg_logical_io_reads) AS total_logical_reads,
       SUM(r.count_executions * r.avg_physical_io_reads) AS total_physical_reads,
       SUM(r.count_executions * r.avg_rowcount) AS total_rows,
       SUM(r.count_executions * r.avg_log_bytes_used) AS total_log_bytes,
       t.query_sql_text AS statement_text
  FROM sys.query_store_runtime_stats AS r
  JOIN sys.query_store_plan AS p ON p.plan_id = r.plan_id
  JOIN sys.query_store_query AS q ON q.query_id = p.query_id
  JOIN sys.query_store_query_text AS t ON t.query_text_id = q.query_text_id
 WHERE r.execution_type = 0 AND q.is_internal_query = 0
   AND t.query_sql_text NOT LIKE N'%/* headroom */%'
 GROUP BY t.query_sql_text;
