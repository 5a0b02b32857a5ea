-- $1 allocation, $2 node. Returns the job, task and attempt, or no row. Waits for no lock.
WITH next AS (
  SELECT job_id, task_no FROM tasks WHERE state = 'queued'
   ORDER BY priority DESC, job_id, task_no LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED),
task AS (
  UPDATE tasks SET state = 'running' FROM next
   WHERE tasks.job_id = next.job_id AND tasks.task_no = next.task_no
  RETURNING tasks.job_id, tasks.task_no, attempt),
job AS (
  UPDATE jobs SET state = 'running'
   WHERE job_id = (SELECT job_id FROM jobs WHERE job_id = (SELECT job_id FROM next) AND state = 'queued'
                      FOR NO KEY UPDATE SKIP LOCKED))
INSERT INTO allocations (allocation_id, job_id, task_no, attempt, node_id)
SELECT $1, job_id, task_no, attempt, $2 FROM task
RETURNING job_id, task_no, attempt
