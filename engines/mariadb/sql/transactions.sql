-- The server gives a transaction's start in whole seconds of its own time zone. The metric is
-- the number of committed transactions whose old versions of rows are still kept.
SELECT t.trx_mysql_thread_id, concat(t.trx_started),
       greatest(0, timestampdiff(MICROSECOND, t.trx_started, now(6)) / 1000 - 500),
       t.trx_isolation_level IN ('REPEATABLE READ', 'SERIALIZABLE'), t.trx_state,
       min(holder.trx_mysql_thread_id),
       max(wanted.lock_mode LIKE '%GAP%' OR wanted.lock_data = 'supremum pseudo-record'),
       (SELECT count FROM information_schema.innodb_metrics WHERE name = 'trx_rseg_history_len'),
       min(t.trx_query)
  FROM information_schema.innodb_trx t
  LEFT JOIN information_schema.innodb_lock_waits w ON w.requested_lock_id = t.trx_requested_lock_id
  LEFT JOIN information_schema.innodb_locks wanted ON wanted.lock_id = w.requested_lock_id
  LEFT JOIN information_schema.innodb_trx holder ON holder.trx_id = w.blocking_trx_id
 GROUP BY 1, 2, 3, 4, 5
