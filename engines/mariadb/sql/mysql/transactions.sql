-- As on MariaDB. Reading the locks is costly where there are many, so it is done only for a waiter.
SELECT t.trx_mysql_thread_id, concat(t.trx_started),
       greatest(0, timestampdiff(MICROSECOND, t.trx_started, now(6)) / 1000 - 500),
       t.trx_isolation_level IN ('REPEATABLE READ', 'SERIALIZABLE'), t.trx_state,
       if(t.trx_state = 'LOCK WAIT',
          (SELECT min(holder.trx_mysql_thread_id) FROM performance_schema.data_lock_waits w
             JOIN information_schema.innodb_trx holder ON holder.trx_id = w.blocking_engine_transaction_id
            WHERE w.engine = 'INNODB' AND w.requesting_engine_lock_id = t.trx_requested_lock_id), NULL),
       if(t.trx_state = 'LOCK WAIT' AND t.trx_operation_state IN ('inserting', 'updating or deleting'),
          (SELECT max(lock_mode LIKE '%GAP%' OR lock_mode LIKE '%INSERT_INTENTION%')
             FROM performance_schema.data_locks
            WHERE engine = 'INNODB' AND engine_lock_id = t.trx_requested_lock_id), NULL),
       (SELECT count FROM information_schema.innodb_metrics WHERE name = 'trx_rseg_history_len'),
       t.trx_query
  FROM information_schema.innodb_trx t
