-- The instance, and the options of this database.
DECLARE @query_store nvarchar(60) = N'UNAVAILABLE';
IF OBJECT_ID(N'sys.database_query_store_options') IS NOT NULL
  SET @query_store = (SELECT /* headroom */ q.actual_state_desc FROM sys.database_query_store_options AS q);
SELECT /* headroom */ 'server' AS result,
       d.name AS database_name,
       CAST(SERVERPROPERTY('ProductVersion') AS nvarchar(32)) AS product_version,
       CAST(SERVERPROPERTY('Edition') AS nvarchar(128)) AS edition,
       i.cpu_count AS cpu_count,
       i.physical_memory_kb AS physical_memory_kb,
       i.committed_target_kb AS committed_target_kb,
       CAST(c.value_in_use AS bigint) AS max_server_memory_mb,
       DATEDIFF(SECOND, i.sqlserver_start_time, GETDATE()) AS uptime_seconds,
       d.recovery_model_desc AS recovery_model,
       d.log_reuse_wait_desc AS log_reuse_wait,
       d.delayed_durability_desc AS delayed_durability,
       d.is_read_committed_snapshot_on AS is_read_committed_snapshot_on,
       d.is_auto_shrink_on AS is_auto_shrink_on,
       d.is_auto_close_on AS is_auto_close_on,
       d.is_auto_update_stats_on AS is_auto_update_stats_on,
       @query_store AS query_store_state
  FROM sys.databases AS d
 CROSS JOIN sys.dm_os_sys_info AS i
  LEFT JOIN sys.configurations AS c ON c.name = N'max server memory (MB)'
 WHERE d.database_id = DB_ID();
