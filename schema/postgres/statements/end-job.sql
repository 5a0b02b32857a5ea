-- $1 job, all of whose tasks have ended
UPDATE jobs
   SET state = CASE WHEN EXISTS (SELECT FROM tasks WHERE job_id = $1 AND state = 'failed')
                    THEN 'failed'::job_state ELSE 'finished' END,
       ended_at = now()
 WHERE job_id = $1 AND ended_at IS NULL
