-- The procedures in the plan cache that took the longest. Only calls that finished are counted.
SELECT /* headroom */ TOP (200) 'procedures' AS result,
       OBJECT_SCHEMA_NAME(p.object_id) AS procedure_schema,
       OBJECT_NAME(p.object_id) AS procedure_name,
       SUM(p.execution_count) AS calls,
       SUM(p.total_elapsed_time) / 1000 AS elapsed_ms,
       MAX(p.max_elapsed_time) / 1000 AS longest_ms,
       SUM(p.total_worker_time) / 1000 AS cpu_ms,
       SUM(p.total_logical_reads) AS logical_reads
  FROM sys.dm_exec_procedure_stats AS p
 WHERE p.database_id = DB_ID() AND OBJECT_NAME(p.object_id) IS NOT NULL
 GROUP BY p.object_id
 ORDER BY SUM(p.total_elapsed_time) DESC;
