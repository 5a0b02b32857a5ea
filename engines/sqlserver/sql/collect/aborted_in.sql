-- The procedures in which the statements of 'timeouts' ran. A client's limit covers the whole call.
WITH aborted AS (
  SELECT /* headroom */ DISTINCT q.object_id, q.query_text_id
    FROM sys.query_store_runtime_stats AS r
    JOIN sys.query_store_plan AS p ON p.plan_id = r.plan_id
    JOIN sys.query_store_query AS q ON q.query_id = p.query_id
   WHERE r.execution_type = 3 AND r.last_execution_time >= DATEADD(DAY, -7, SYSDATETIMEOFFSET())
)
SELECT TOP (500) 'aborted_in' AS result,
       OBJECT_SCHEMA_NAME(aborted.object_id) AS module_schema,
       OBJECT_NAME(aborted.object_id) AS module_name,
       CAST(REPLACE(REPLACE(REPLACE(t.query_sql_text, NCHAR(9), N' '), NCHAR(13), N''), NCHAR(10), N'\n')
            AS nvarchar(4000)) AS statement_text
  FROM aborted
  JOIN sys.query_store_query_text AS t ON t.query_text_id = aborted.query_text_id
 WHERE OBJECT_NAME(aborted.object_id) IS NOT NULL
 ORDER BY aborted.object_id;
