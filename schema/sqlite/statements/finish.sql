-- $1 allocation, $2 job, $3 task, $4 'finished', 'failed', or 'queued' for another attempt.
-- Changes no row when it is sent a second time.
-- @allocation required
UPDATE allocations SET ended_at = julianday('now') WHERE allocation_id = $1 AND ended_at IS NULL
-- @task
UPDATE tasks
   SET state = $4, attempt = attempt + ($4 = 'queued'), exit_code = ($4 <> 'finished'),
       ended_at = CASE WHEN $4 <> 'queued' THEN julianday('now') END
 WHERE job_id = $2 AND task_no = $3
