-- $1 job, $2 first task, $3 last task
-- @job
UPDATE jobs SET state = 'queued' WHERE job_id = $1 AND state = 'configuring'
-- @events
INSERT INTO events (job_id, task_no, kind)
SELECT job_id, task_no, 'validated' FROM tasks
 WHERE job_id = $1 AND task_no BETWEEN $2 AND $3 AND state = 'configuring'
-- @tasks
UPDATE tasks SET state = if(unmet = 0, 'queued', 'waiting')
 WHERE job_id = $1 AND task_no BETWEEN $2 AND $3 AND state = 'configuring'
