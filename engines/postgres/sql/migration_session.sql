-- Whether waits for locks are limited, and the next transaction id. Parallel workers keep counts
-- of their own, so the rest of the transaction does without them.
SELECT current_setting('lock_timeout') <> '0', pg_snapshot_xmax(pg_current_snapshot()),
       set_config('max_parallel_workers_per_gather', '0', true),
       set_config('max_parallel_maintenance_workers', '0', true), set_config('jit', 'off', true)
