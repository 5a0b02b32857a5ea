-- $1 job. Tasks that are running are left to end.
-- @tasks
UPDATE tasks SET state = 'cancelled', ended_at = julianday('now')
 WHERE job_id = $1 AND state IN ('configuring', 'waiting', 'queued')
-- @job
UPDATE jobs SET state = 'cancelled', ended_at = julianday('now') WHERE job_id = $1 AND ended_at IS NULL
