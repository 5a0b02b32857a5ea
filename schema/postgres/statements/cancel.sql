-- $1 job. Tasks that are running are left to end.
WITH task AS (
  UPDATE tasks SET state = 'cancelled', ended_at = now()
   WHERE job_id = $1 AND state IN ('configuring', 'waiting', 'queued')),
job AS (
  UPDATE jobs SET state = 'cancelled', ended_at = now() WHERE job_id = $1 AND ended_at IS NULL
  RETURNING job_id)
INSERT INTO events (job_id, kind) SELECT job_id, 'cancelled' FROM job
