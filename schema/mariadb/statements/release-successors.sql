-- $1 job, $2 the task that finished. The state is set first, while `unmet` has its old value.
UPDATE dependencies d STRAIGHT_JOIN tasks t ON t.job_id = d.job_id AND t.task_no = d.task_no
   SET t.state = if(t.unmet = 1 AND t.state = 'waiting', 'queued', t.state), t.unmet = t.unmet - 1
 WHERE d.job_id = $1 AND d.predecessor_no = $2
