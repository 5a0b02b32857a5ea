-- Under the names that MariaDB has for them.
SELECT if(name = 'lock_deadlocks', 'Innodb_deadlocks', 'Innodb_history_list_length'), count
  FROM information_schema.innodb_metrics
 WHERE name IN ('lock_deadlocks', 'trx_rseg_history_len') AND status = 'enabled'
