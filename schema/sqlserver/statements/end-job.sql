-- $1 job, all of whose tasks have ended
UPDATE jobs
   SET state = CASE WHEN EXISTS (SELECT 1 FROM tasks WHERE job_id = $1 AND state = 'failed')
                    THEN 'failed' ELSE 'finished' END,
       ended_at = SYSUTCDATETIME()
 WHERE job_id = $1 AND ended_at IS NULL
