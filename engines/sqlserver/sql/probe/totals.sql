SELECT /* headroom */ (SELECT 8192 * SUM(p.used_page_count)
          FROM sys.dm_db_partition_stats AS p
          JOIN sys.objects AS t ON t.object_id = p.object_id
         WHERE t.is_ms_shipped = 0) AS store_bytes,
       (SELECT SUM(o.row_lock_wait_count + o.page_lock_wait_count)
          FROM sys.dm_db_index_operational_stats(DB_ID(), NULL, NULL, NULL) AS o) AS lock_waits;
