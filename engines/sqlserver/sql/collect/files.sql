-- Where the files of this database, of tempdb and of their neighbours lie, and how fast they answer.
SELECT /* headroom */ TOP (500) 'files' AS result,
       d.name AS database_name,
       f.name AS file_name,
       f.type_desc AS type_desc,
       v.volume_mount_point AS volume,
       v.available_bytes / 1024 AS volume_free_kb,
       s.size_on_disk_bytes / 1024 AS size_kb,
       CASE WHEN f.database_id = DB_ID() THEN 8 * CAST(FILEPROPERTY(f.name, 'SpaceUsed') AS bigint) END AS used_kb,
       CASE WHEN f.growth = 0 THEN s.size_on_disk_bytes / 1024
            WHEN f.max_size > 0 THEN 8 * CAST(f.max_size AS bigint) END AS max_size_kb,
       s.num_of_reads AS num_of_reads,
       s.io_stall_read_ms AS io_stall_read_ms,
       s.num_of_writes AS num_of_writes,
       s.io_stall_write_ms AS io_stall_write_ms
  FROM sys.master_files AS f
  JOIN sys.databases AS d ON d.database_id = f.database_id
  JOIN sys.dm_io_virtual_file_stats(NULL, NULL) AS s
    ON s.database_id = f.database_id AND s.file_id = f.file_id
 OUTER APPLY sys.dm_os_volume_stats(f.database_id, f.file_id) AS v
 WHERE f.type IN (0, 1) AND d.state = 0 AND (f.database_id IN (2, DB_ID()) OR f.database_id > 4)
 ORDER BY CASE WHEN f.database_id = DB_ID() THEN 0 ELSE f.database_id END, f.file_id;
