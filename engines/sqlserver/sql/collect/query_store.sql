-- How much Query Store has recorded in the last 7 days. An empty one shows no timeouts either.
SELECT /* headroom */ 'query_store' AS result,
       o.actual_state_desc AS actual_state,
       o.query_capture_mode_desc AS capture_mode,
       recorded.executions AS recorded_executions
  FROM sys.database_query_store_options AS o
 CROSS JOIN (SELECT COALESCE(SUM(r.count_executions), 0) AS executions
               FROM sys.query_store_runtime_stats AS r
               JOIN sys.query_store_plan AS p ON p.plan_id = r.plan_id
               JOIN sys.query_store_query AS q ON q.query_id = p.query_id
               JOIN sys.query_store_query_text AS t ON t.query_text_id = q.query_text_id
              WHERE r.last_execution_time >= DATEADD(DAY, -7, SYSDATETIMEOFFSET())
                AND q.is_internal_query = 0 AND t.query_sql_text NOT LIKE N'%sys.%') AS recorded;
