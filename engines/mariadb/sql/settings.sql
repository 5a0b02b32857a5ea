SHOW GLOBAL VARIABLES WHERE variable_name IN (
  'version', 'innodb_buffer_pool_size', 'innodb_log_file_size', 'innodb_lock_wait_timeout',
  'innodb_flush_log_at_trx_commit', 'innodb_flush_method', 'innodb_doublewrite', 'innodb_snapshot_isolation',
  'innodb_default_row_format', 'max_connections', 'max_allowed_packet', 'max_statement_time',
  'tx_isolation', 'transaction_isolation', 'log_bin', 'binlog_format', 'sync_binlog', 'performance_schema',
  'userstat', 'innodb_log_files_in_group', 'innodb_redo_log_capacity', 'max_execution_time')
