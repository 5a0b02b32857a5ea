-- $1 job, $2 the task that finished
UPDATE tasks
   SET unmet = unmet - 1,
       state = CASE WHEN unmet = 1 AND state = 'waiting' THEN 'queued' ELSE state END
 WHERE job_id = $1
   AND task_no IN (SELECT d.task_no FROM dependencies AS d WHERE d.job_id = $1 AND d.predecessor_no = $2)
