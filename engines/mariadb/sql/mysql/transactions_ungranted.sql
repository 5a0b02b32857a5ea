-- It shows who waits, but not for whom or for what.
SELECT trx_mysql_thread_id, concat(trx_started),
       greatest(0, timestampdiff(MICROSECOND, trx_started, now(6)) / 1000 - 500),
       trx_isolation_level IN ('REPEATABLE READ', 'SERIALIZABLE'), trx_state, NULL, NULL,
       (SELECT count FROM information_schema.innodb_metrics WHERE name = 'trx_rseg_history_len'),
       trx_query
  FROM information_schema.innodb_trx
