-- $1 job. Tasks that are running are left to end.
-- @tasks
UPDATE tasks SET state = 'cancelled', ended_at = SYSUTCDATETIME()
 WHERE job_id = $1 AND state IN ('configuring', 'waiting', 'queued')
-- @job required
UPDATE jobs SET state = 'cancelled', ended_at = SYSUTCDATETIME() WHERE job_id = $1 AND ended_at IS NULL
-- @event
INSERT INTO events (job_id, kind) VALUES ($1, 'cancelled')
