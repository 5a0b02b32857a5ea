-- The digests leave these out. They are counted only for as long as they stay prepared.
SELECT p.sql_text, p.count_execute - p.sum_errors, p.sum_rows_examined + p.sum_rows_affected,
       p.sum_rows_sent + p.sum_rows_affected, p.sum_timer_execute / 1e9, p.max_timer_execute / 1e9,
       p.sum_errors
  FROM performance_schema.prepared_statements_instances p
  JOIN performance_schema.threads t ON t.thread_id = p.owner_thread_id
 WHERE t.processlist_db = database() AND t.processlist_id <> connection_id()
