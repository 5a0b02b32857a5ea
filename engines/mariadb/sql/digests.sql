-- Times are in picoseconds. Our own statements read only the server's views.
SELECT digest_text, count_star - sum_errors, sum_rows_examined + sum_rows_affected,
       sum_rows_sent + sum_rows_affected, sum_timer_wait / 1e9, max_timer_wait / 1e9, sum_errors
  FROM performance_schema.events_statements_summary_by_digest
 WHERE (schema_name = database() OR locate(concat('`', database(), '` . '), digest_text) > 0)
   AND digest_text NOT REGEXP '^(SHOW|SET|DO) |information_schema|performance_schema|innodb_index_stats|@@|connection_id'
