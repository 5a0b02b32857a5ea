-- $1 job, $2 the task that finished
UPDATE tasks
   SET unmet = unmet - 1,
       state = CASE WHEN unmet = 1 AND state = 'waiting' THEN 'queued' ELSE state END
  FROM dependencies d
 WHERE d.job_id = $1 AND d.predecessor_no = $2 AND tasks.job_id = $1 AND tasks.task_no = d.task_no
