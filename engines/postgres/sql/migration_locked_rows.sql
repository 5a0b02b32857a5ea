-- The rows that this transaction has locked without changing them.
SELECT count(*) FROM ONLY {}
 WHERE xmax = ANY (ARRAY(SELECT transactionid FROM pg_locks
                          WHERE pid = pg_backend_pid() AND locktype = 'transactionid'))
