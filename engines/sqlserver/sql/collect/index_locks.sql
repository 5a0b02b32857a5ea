-- The indexes whose rows and pages sessions have waited to lock, and those that allow no page locks.
SELECT /* headroom */ 'index_locks' AS result,
       SCHEMA_NAME(t.schema_id) AS schema_name,
       t.name AS table_name,
       i.name AS index_name,
       COALESCE(locks.waits, 0) AS lock_waits,
       COALESCE(locks.wait_ms, 0) AS lock_wait_ms,
       COALESCE(locks.escalations, 0) AS lock_escalations,
       i.allow_page_locks AS allow_page_locks
  FROM sys.objects AS t
  JOIN sys.indexes AS i ON i.object_id = t.object_id
  LEFT JOIN (SELECT o.object_id, o.index_id,
                    SUM(o.row_lock_wait_count + o.page_lock_wait_count) AS waits,
                    SUM(o.row_lock_wait_in_ms + o.page_lock_wait_in_ms) AS wait_ms,
                    SUM(o.index_lock_promotion_count) AS escalations
               FROM sys.dm_db_index_operational_stats(DB_ID(), NULL, NULL, NULL) AS o
              GROUP BY o.object_id, o.index_id) AS locks
    ON locks.object_id = i.object_id AND locks.index_id = i.index_id
 WHERE t.type = 'U' AND t.is_ms_shipped = 0
   AND (locks.waits > 0 OR locks.escalations > 0 OR i.allow_page_locks = 0)
 ORDER BY locks.wait_ms DESC;
