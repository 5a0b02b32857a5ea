-- The other copies of this database in its Always On availability group. No rows without one.
SELECT /* headroom */ 'replicas' AS result,
       r.replica_server_name AS replica_server_name,
       r.availability_mode_desc AS availability_mode,
       s.synchronization_state_desc AS synchronization_state,
       s.log_send_queue_size AS log_send_queue_kb
  FROM sys.dm_hadr_database_replica_states AS s
  JOIN sys.availability_replicas AS r ON r.replica_id = s.replica_id
 WHERE s.database_id = DB_ID() AND s.is_local = 0
 ORDER BY r.replica_server_name;
