-- On Azure: how much of its tier's limits the database used in the last hour. Elsewhere, nothing.
IF CAST(SERVERPROPERTY('Edition') AS nvarchar(128)) = N'SQL Azure'
SELECT /* headroom */ 'limits' AS result,
       uses.resource_name AS resource_name,
       CAST(AVG(uses.used) AS decimal(5, 1)) AS mean_percent,
       CAST(MAX(uses.used) AS decimal(5, 1)) AS peak_percent,
       CAST(AVG(CASE WHEN uses.used >= 95 THEN 100.0 ELSE 0.0 END) AS decimal(5, 1)) AS percent_of_time_at_limit
  FROM (SELECT N'processors' AS resource_name, d.avg_cpu_percent AS used FROM sys.dm_db_resource_stats AS d
        UNION ALL SELECT N'data reads and writes', d.avg_data_io_percent FROM sys.dm_db_resource_stats AS d
        UNION ALL SELECT N'log writes', d.avg_log_write_percent FROM sys.dm_db_resource_stats AS d
        UNION ALL SELECT N'workers', d.max_worker_percent FROM sys.dm_db_resource_stats AS d
        UNION ALL SELECT N'sessions', d.max_session_percent FROM sys.dm_db_resource_stats AS d) AS uses
 WHERE uses.used IS NOT NULL
 GROUP BY uses.resource_name;
