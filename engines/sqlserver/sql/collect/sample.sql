-- What the instance waits for in one minute, and how much of its processors it uses meanwhile. The
-- first reading is kept in a table variable.
DECLARE @before TABLE (wait_type nvarchar(60), tasks bigint, wait_ms bigint, signal_ms bigint);
INSERT INTO @before
SELECT /* headroom */ w.wait_type, w.waiting_tasks_count, w.wait_time_ms, w.signal_wait_time_ms
  FROM sys.dm_os_wait_stats AS w;
DECLARE @began bigint = (SELECT i.ms_ticks FROM sys.dm_os_sys_info AS i);
DECLARE @worked bigint = (SELECT i.process_user_time_ms + i.process_kernel_time_ms FROM sys.dm_os_sys_info AS i);
WAITFOR DELAY '00:01:00';
SELECT 'sample' AS result,
       i.ms_ticks - @began AS sample_ms,
       i.scheduler_count AS schedulers,
       i.process_user_time_ms + i.process_kernel_time_ms - @worked AS processor_ms,
       w.wait_type AS waited_for,
       w.waiting_tasks_count - COALESCE(b.tasks, 0) AS waits_begun,
       w.wait_time_ms - COALESCE(b.wait_ms, 0) AS waited_ms,
       w.signal_wait_time_ms - COALESCE(b.signal_ms, 0) AS signal_ms
  FROM sys.dm_os_wait_stats AS w
 CROSS JOIN sys.dm_os_sys_info AS i
  LEFT JOIN @before AS b ON b.wait_type = w.wait_type
 WHERE w.wait_time_ms <> COALESCE(b.wait_ms, 0)
 ORDER BY w.wait_time_ms - COALESCE(b.wait_ms, 0) DESC;
