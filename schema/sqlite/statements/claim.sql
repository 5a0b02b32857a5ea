-- $1 allocation, $2 node. Returns the job, task and attempt, or no row.
-- @next required keep result
SELECT job_id, task_no, attempt FROM tasks WHERE state = 'queued'
 ORDER BY priority DESC, job_id, task_no LIMIT 1
-- @task
UPDATE tasks SET state = 'running' WHERE job_id = $3 AND task_no = $4
-- @job
UPDATE jobs SET state = 'running' WHERE job_id = $3 AND state = 'queued'
-- @allocation
INSERT INTO allocations (allocation_id, job_id, task_no, attempt, node_id) VALUES ($1, $3, $4, $5, $2)
