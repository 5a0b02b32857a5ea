-- $1 job, $2 first task, $3 last task. It runs under the job's lock.
-- @events
INSERT INTO events (job_id, task_no, kind)
SELECT job_id, task_no, 'validated' FROM tasks
 WHERE job_id = $1 AND task_no BETWEEN $2 AND $3 AND state = 'configuring'
-- @job
UPDATE jobs SET state = 'queued' WHERE job_id = $1 AND state = 'configuring'
-- @tasks
UPDATE tasks SET state = CASE unmet WHEN 0 THEN 'queued' ELSE 'waiting' END
 WHERE job_id = $1 AND task_no BETWEEN $2 AND $3 AND state = 'configuring'
