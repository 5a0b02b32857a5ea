-- $1 allocation, $2 job, $3 task, $4 'finished', 'failed', or 'queued' for another attempt.
-- Changes no row when it is sent a second time.
-- @allocation required
UPDATE allocations SET ended_at = SYSUTCDATETIME() WHERE allocation_id = $1 AND ended_at IS NULL
-- @task
UPDATE tasks
   SET state = $4, attempt = attempt + CASE WHEN $4 = 'queued' THEN 1 ELSE 0 END,
       exit_code = CASE WHEN $4 = 'finished' THEN 0 ELSE 1 END,
       ended_at = CASE WHEN $4 <> 'queued' THEN SYSUTCDATETIME() END
 WHERE job_id = $2 AND task_no = $3
-- @event
INSERT INTO events (job_id, task_no, kind) VALUES ($2, $3, $4)
