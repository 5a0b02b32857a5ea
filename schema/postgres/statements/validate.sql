-- $1 job, $2 first task, $3 last task
WITH job AS (
  UPDATE jobs SET state = 'queued' WHERE job_id = $1 AND state = 'configuring'),
validated AS (
  UPDATE tasks SET state = CASE unmet WHEN 0 THEN 'queued'::task_state ELSE 'waiting' END
   WHERE job_id = $1 AND task_no BETWEEN $2 AND $3 AND state = 'configuring'
  RETURNING job_id, task_no)
INSERT INTO events (job_id, task_no, kind) SELECT job_id, task_no, 'validated' FROM validated
