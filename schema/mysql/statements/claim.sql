-- $1 allocation, $2 node. Returns the job, task and attempt, or no row. InnoDB locks every row that
-- a locking read sorts, so the head of the queue is found first, without locks.
-- @pick required keep result
SELECT t.job_id, t.task_no, t.attempt
  FROM (SELECT job_id, task_no FROM tasks WHERE state = 'queued'
         ORDER BY priority DESC, job_id, task_no LIMIT 32) head
  STRAIGHT_JOIN tasks t FORCE INDEX (PRIMARY) ON t.job_id = head.job_id AND t.task_no = head.task_no
 WHERE t.state = 'queued' LIMIT 1 FOR UPDATE SKIP LOCKED
-- @task
UPDATE tasks SET state = 'running' WHERE job_id = $3 AND task_no = $4
-- @job
UPDATE (SELECT job_id FROM jobs WHERE job_id = $3 AND state = 'queued' LIMIT 1 FOR UPDATE SKIP LOCKED) free
  STRAIGHT_JOIN jobs ON jobs.job_id = free.job_id
   SET jobs.state = 'running'
-- @allocation
INSERT INTO allocations (allocation_id, job_id, task_no, attempt, node_id) VALUES ($1, $3, $4, $5, $2)
