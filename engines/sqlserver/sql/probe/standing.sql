-- Who and where we are. Every login may ask this.
SELECT /* headroom */ DB_NAME() AS database_name,
       SUSER_SNAME() AS login_name,
       CAST(SERVERPROPERTY('ProductVersion') AS nvarchar(32)) AS product_version,
       CAST(SERVERPROPERTY('Edition') AS nvarchar(128)) AS edition,
       CAST(SERVERPROPERTY('InstanceDefaultDataPath') AS nvarchar(260)) AS data_path,
       CAST(SERVERPROPERTY('InstanceDefaultLogPath') AS nvarchar(260)) AS log_path,
       HAS_PERMS_BY_NAME(NULL, NULL, 'VIEW SERVER STATE') AS sees_server,
       HAS_PERMS_BY_NAME(NULL, NULL, 'CREATE ANY DATABASE') AS creates_databases,
       HAS_PERMS_BY_NAME(NULL, NULL, 'ALTER RESOURCES') AS adds_devices,
       CASE WHEN CAST(DATABASEPROPERTYEX(DB_NAME(), 'Updateability') AS nvarchar(32)) = N'READ_ONLY'
            THEN 1 ELSE 0 END AS is_read_only;
