SELECT /* headroom */ @@MAX_CONNECTIONS - COUNT(*) AS free_connections
  FROM sys.dm_exec_sessions AS s WHERE s.is_user_process = 1;
