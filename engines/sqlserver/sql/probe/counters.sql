-- Running totals, despite their names. Deadlocks and logins are the whole instance's.
SELECT /* headroom */ RTRIM(c.counter_name) AS counter_name, c.cntr_value AS total
  FROM sys.dm_os_performance_counters AS c
 WHERE (c.counter_name = N'Write Transactions/sec' AND c.instance_name = DB_NAME())
    OR (c.counter_name = N'Number of Deadlocks/sec' AND c.instance_name = N'_Total')
    OR c.counter_name = N'Logins/sec';
