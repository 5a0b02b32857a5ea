-- $1 allocation, $2 node. Returns the job, task and attempt, or no row. UPDLOCK keeps a lock on
-- every row that is sorted, so the head of the queue is found first, without it. It
-- comes in the outer order already, so nothing is sorted again.
-- @pick required keep result
SELECT TOP (1) t.job_id, t.task_no, t.attempt
  FROM (SELECT TOP (32) priority, job_id, task_no FROM tasks WITH (READPAST) WHERE state = 'queued'
         ORDER BY priority DESC, job_id, task_no) AS head
  JOIN tasks AS t WITH (UPDLOCK, READPAST, ROWLOCK) ON t.job_id = head.job_id AND t.task_no = head.task_no
 WHERE t.state = 'queued'
 ORDER BY head.priority DESC, head.job_id, head.task_no
-- @task
UPDATE tasks SET state = 'running' WHERE job_id = $3 AND task_no = $4
-- @job
UPDATE jobs WITH (READPAST, ROWLOCK) SET state = 'running' WHERE job_id = $3 AND state = 'queued'
-- @allocation
INSERT INTO allocations (allocation_id, job_id, task_no, attempt, node_id) VALUES ($1, $3, $4, $5, $2)
