-- The statements in the plan cache that read the most pages. Their text may hold literals.
-- A line break becomes \n, so that each row stays on one line.
SELECT /* headroom */ TOP (500) 'statements' AS result,
       s.execution_count AS execution_count,
       s.total_elapsed_time / 1000 AS total_elapsed_ms,
       s.max_elapsed_time / 1000 AS max_elapsed_ms,
       s.total_logical_reads AS total_logical_reads,
       s.total_physical_reads AS total_physical_reads,
       s.total_rows AS total_rows,
       CAST(REPLACE(REPLACE(REPLACE(
         SUBSTRING(t.text, s.statement_start_offset / 2 + 1,
                   CASE WHEN s.statement_end_offset = -1 THEN 4000
                        ELSE (s.statement_end_offset - s.statement_start_offset) / 2 + 1 END),
         NCHAR(9), N' '), NCHAR(13), N''), NCHAR(10), N'\n') AS nvarchar(4000)) AS statement_text
  FROM sys.dm_exec_query_stats AS s
 CROSS APPLY sys.dm_exec_sql_text(s.plan_handle) AS t
 WHERE t.dbid = DB_ID() AND t.text NOT LIKE N'%/* headroom */%'
 ORDER BY s.total_logical_reads DESC;
