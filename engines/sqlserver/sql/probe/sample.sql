-- The running totals behind the result 'sample'. A watch takes their difference itself.
SELECT /* headroom */ i.ms_ticks AS sample_ms,
       i.scheduler_count AS schedulers,
       i.process_user_time_ms + i.process_kernel_time_ms AS processor_ms,
       w.wait_type AS waited_for,
       w.waiting_tasks_count AS waits_begun,
       w.wait_time_ms AS waited_ms,
       w.signal_wait_time_ms AS signal_ms
  FROM sys.dm_os_wait_stats AS w
 CROSS JOIN sys.dm_os_sys_info AS i
 WHERE w.wait_time_ms > 0;
