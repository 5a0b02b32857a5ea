-- The statements that clients cut off in the last 7 days, from Query Store (SQL Server 2016 and
-- later). That is how a command timeout looks to the server. Their text may hold literals.
WITH runs AS (
  SELECT /* headroom */ q.query_text_id,
         SUM(CASE WHEN r.execution_type = 3 THEN r.count_executions END) AS aborted,
         SUM(CASE WHEN r.execution_type = 3 THEN r.count_executions * r.avg_duration END) AS aborted_us,
         SUM(CASE WHEN r.execution_type = 3 THEN r.count_executions * r.avg_cpu_time END) AS aborted_cpu_us,
         MAX(CASE WHEN r.execution_type = 3 THEN r.max_duration END) AS longest_aborted_us,
         MAX(CASE WHEN r.execution_type = 3 THEN r.last_execution_time END) AS last_aborted,
         SUM(CASE WHEN r.execution_type = 0 THEN r.count_executions ELSE 0 END) AS finished,
         MAX(CASE WHEN r.execution_type = 0 THEN r.max_duration END) AS longest_finished_us
    FROM sys.query_store_runtime_stats AS r
    JOIN sys.query_store_plan AS p ON p.plan_id = r.plan_id
    JOIN sys.query_store_query AS q ON q.query_id = p.query_id
   WHERE r.last_execution_time >= DATEADD(DAY, -7, SYSDATETIMEOFFSET()) AND q.is_internal_query = 0
   GROUP BY q.query_text_id
)
SELECT TOP (100) 'timeouts' AS result,
       runs.aborted AS aborted_count,
       CAST(runs.aborted_us / runs.aborted / 1000 AS bigint) AS avg_aborted_ms,
       runs.longest_aborted_us / 1000 AS max_aborted_ms,
       CAST(runs.aborted_cpu_us / runs.aborted / 1000 AS bigint) AS avg_aborted_cpu_ms,
       DATEDIFF(MINUTE, runs.last_aborted, SYSDATETIMEOFFSET()) AS minutes_since_last_abort,
       runs.finished AS finished_count,
       runs.longest_finished_us / 1000 AS max_finished_ms,
       CAST(REPLACE(REPLACE(REPLACE(t.query_sql_text, NCHAR(9), N' '), NCHAR(13), N''), NCHAR(10), N'\n')
            AS nvarchar(4000)) AS statement_text
  FROM runs
  JOIN sys.query_store_query_text AS t ON t.query_text_id = runs.query_text_id
 WHERE runs.aborted > 0 AND t.query_sql_text NOT LIKE N'%/* headroom */%'
 ORDER BY runs.aborted_us DESC;
