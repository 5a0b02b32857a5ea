-- $1 the prefix of our names. A backup or a restore that goes on though its client has gone.
SELECT /* headroom */ r.session_id AS session_id
  FROM sys.dm_exec_requests AS r
 CROSS APPLY sys.dm_exec_sql_text(r.sql_handle) AS t
 WHERE r.session_id <> @@SPID AND CHARINDEX($1, t.text) > 0;
