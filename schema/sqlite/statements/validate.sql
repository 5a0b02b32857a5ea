-- $1 job, $2 first task, $3 last task
-- @job
UPDATE jobs SET state = 'queued' WHERE job_id = $1 AND state = 'configuring'
-- @tasks
UPDATE tasks SET state = CASE unmet WHEN 0 THEN 'queued' ELSE 'waiting' END
 WHERE job_id = $1 AND task_no BETWEEN $2 AND $3 AND state = 'configuring'
