-- What the instance has waited for since it started.
SELECT /* headroom */ 'waits' AS result,
       w.wait_type AS wait_type,
       w.waiting_tasks_count AS waiting_tasks_count,
       w.wait_time_ms AS wait_time_ms
  FROM sys.dm_os_wait_stats AS w
 WHERE w.wait_time_ms > 0
 ORDER BY w.wait_time_ms DESC;
