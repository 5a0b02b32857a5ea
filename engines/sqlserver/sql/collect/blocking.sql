-- The sessions that wait for a lock in this database just now, and those that they wait for.
WITH waiters AS (
  SELECT /* headroom */ r.session_id, r.blocking_session_id, r.wait_type, r.wait_time
    FROM sys.dm_exec_requests AS r
   WHERE r.database_id = DB_ID() AND r.wait_type LIKE N'LCK%' AND r.blocking_session_id <> r.session_id
)
SELECT TOP (1000) 'blocking' AS result,
       s.session_id AS session_id,
       waiters.blocking_session_id AS blocked_by,
       waiters.wait_type AS lock_type,
       waiters.wait_time AS lock_wait_ms,
       REPLACE(s.login_name, N',', N' ') AS login_name,
       REPLACE(s.program_name, N',', N' ') AS program_name,
       CASE WHEN r.session_id IS NULL THEN 0 ELSE 1 END AS is_running,
       DATEDIFF(SECOND, opened.began, GETDATE()) AS transaction_seconds,
       CAST(REPLACE(REPLACE(REPLACE(
         SUBSTRING(t.text, COALESCE(r.statement_start_offset, 0) / 2 + 1,
                   CASE WHEN r.statement_end_offset > 0
                        THEN (r.statement_end_offset - r.statement_start_offset) / 2 + 1
                        ELSE 4000 END),
         NCHAR(9), N' '), NCHAR(13), N''), NCHAR(10), N'\n') AS nvarchar(4000)) AS statement_text
  FROM sys.dm_exec_sessions AS s
  LEFT JOIN waiters ON waiters.session_id = s.session_id
  LEFT JOIN sys.dm_exec_requests AS r ON r.session_id = s.session_id
  LEFT JOIN sys.dm_exec_connections AS c ON c.session_id = s.session_id AND c.parent_connection_id IS NULL
  LEFT JOIN (SELECT x.session_id, MIN(a.transaction_begin_time) AS began
               FROM sys.dm_tran_session_transactions AS x
               JOIN sys.dm_tran_active_transactions AS a ON a.transaction_id = x.transaction_id
              GROUP BY x.session_id) AS opened
    ON opened.session_id = s.session_id
 OUTER APPLY sys.dm_exec_sql_text(COALESCE(r.sql_handle, c.most_recent_sql_handle)) AS t
 WHERE waiters.session_id IS NOT NULL OR s.session_id IN (SELECT waiters.blocking_session_id FROM waiters)
 ORDER BY waiters.blocking_session_id, s.session_id;
