-- Those that shape plans and vacuuming, where they are not the default. reset_val has none of ours.
SELECT name, reset_val FROM pg_settings
 WHERE reset_val IS DISTINCT FROM boot_val
   AND (category LIKE 'Query Tuning%' OR name ~ '^autovacuum_(vacuum|analyze)_'
        OR name IN ('work_mem', 'hash_mem_multiplier', 'max_parallel_workers_per_gather',
                    'deadlock_timeout', 'default_transaction_isolation'))
