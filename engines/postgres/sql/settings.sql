-- The probes' own session turns jit off.
SELECT name, CASE name WHEN 'jit' THEN reset_val ELSE current_setting(name) END FROM pg_settings
 WHERE name IN ('shared_buffers', 'work_mem', 'maintenance_work_mem', 'effective_cache_size',
                'max_connections', 'fsync', 'synchronous_commit', 'full_page_writes',
                'synchronous_standby_names', 'max_wal_size', 'checkpoint_timeout', 'autovacuum',
                'autovacuum_naptime', 'random_page_cost', 'jit', 'deadlock_timeout',
                'idle_in_transaction_session_timeout', 'track_io_timing')
