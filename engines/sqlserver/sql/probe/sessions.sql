-- The other sessions in this database, with the statement that each runs or ran last. DATEDIFF
-- overflows in milliseconds after 24 days, and its bigint form came only with SQL Server 2016.
SELECT /* headroom */ s.session_id AS session_id,
       s.login_name AS login_name,
       s.program_name AS program_name,
       CASE WHEN r.session_id IS NULL THEN 0 ELSE 1 END AS is_running,
       s.open_transaction_count AS open_transactions,
       r.wait_type AS wait_type,
       r.blocking_session_id AS blocked_by,
       CONVERT(varchar(23), s.last_request_start_time, 126) AS call_started,
       COALESCE(r.total_elapsed_time,
                CASE WHEN s.last_request_end_time BETWEEN s.last_request_start_time AND DATEADD(DAY, 24, s.last_request_start_time)
                     THEN DATEDIFF(MILLISECOND, s.last_request_start_time, s.last_request_end_time) END) AS statement_ms,
       opened.transaction_id AS transaction_id,
       CASE WHEN opened.began > DATEADD(DAY, -24, GETDATE()) THEN DATEDIFF(MILLISECOND, opened.began, GETDATE())
            ELSE 1000 * CAST(DATEDIFF(SECOND, opened.began, GETDATE()) AS bigint) END AS transaction_ms,
       (SELECT COUNT(*) FROM sys.dm_tran_active_snapshot_database_transactions AS v
         WHERE v.session_id = s.session_id AND v.is_snapshot = 1) AS snapshots,
       (SELECT COUNT(*) FROM sys.dm_exec_sessions AS e WHERE e.is_user_process = 1) - 1 AS server_sessions,
       CAST(SUBSTRING(t.text, COALESCE(r.statement_start_offset, 0) / 2 + 1,
                      CASE WHEN r.statement_end_offset > 0
                           THEN (r.statement_end_offset - r.statement_start_offset) / 2 + 1
                           ELSE 4000 END) AS nvarchar(4000)) AS statement_text
  FROM sys.dm_exec_sessions AS s
  LEFT JOIN sys.dm_exec_requests AS r ON r.session_id = s.session_id
  LEFT JOIN sys.dm_exec_connections AS c ON c.session_id = s.session_id AND c.parent_connection_id IS NULL
  LEFT JOIN (SELECT x.session_id, MIN(x.transaction_id) AS transaction_id, MIN(a.transaction_begin_time) AS began
               FROM sys.dm_tran_session_transactions AS x
               JOIN sys.dm_tran_active_transactions AS a ON a.transaction_id = x.transaction_id
              GROUP BY x.session_id) AS opened
    ON opened.session_id = s.session_id
 OUTER APPLY sys.dm_exec_sql_text(COALESCE(r.sql_handle, c.most_recent_sql_handle)) AS t
 WHERE s.is_user_process = 1 AND s.session_id <> @@SPID AND DB_ID() IN (s.database_id, r.database_id)
   AND COALESCE(t.text, N'') NOT LIKE N'%/* headroom */%';
