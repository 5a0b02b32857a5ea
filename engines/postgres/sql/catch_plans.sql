-- Not after SET ROLE, where it would fail, nor under a timeout that the plans' cost could set off.
SELECT set_config('auto_explain.log_min_duration', $1, false)
 WHERE current_setting('is_superuser')::bool
   AND current_setting('statement_timeout')::interval NOT BETWEEN '1 ms' AND '1 s'
