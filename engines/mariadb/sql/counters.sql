SHOW GLOBAL STATUS WHERE variable_name LIKE 'Handler\_read\_%' OR variable_name IN (
  'Uptime', 'Connections', 'Aborted_connects', 'Connection_errors_max_connections', 'Max_used_connections',
  'Handler_commit', 'Handler_rollback', 'Handler_icp_attempts', 'Handler_write', 'Handler_update', 'Handler_delete',
  'Com_commit', 'Innodb_buffer_pool_read_requests', 'Innodb_buffer_pool_reads',
  'Innodb_buffer_pool_read_ahead', 'Innodb_os_log_written', 'Innodb_row_lock_waits', 'Innodb_row_lock_time',
  'Innodb_deadlocks', 'Innodb_history_list_length', 'Innodb_redo_log_capacity_resized')
