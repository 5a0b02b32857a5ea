-- $1 job, all of whose tasks have ended
UPDATE jobs
   SET state = if(EXISTS (SELECT 1 FROM tasks WHERE job_id = $1 AND state = 'failed'), 'failed', 'finished'),
       ended_at = now(6)
 WHERE job_id = $1 AND ended_at IS NULL
