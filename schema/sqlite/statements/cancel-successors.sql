-- $1 job, $2 the task that failed
WITH RECURSIVE successors (task_no) AS (
  SELECT task_no FROM dependencies WHERE job_id = $1 AND predecessor_no = $2
  UNION
  SELECT d.task_no FROM successors s JOIN dependencies d ON d.job_id = $1 AND d.predecessor_no = s.task_no)
UPDATE tasks SET state = 'cancelled', cancelled_by = $2, ended_at = julianday('now')
 WHERE job_id = $1 AND task_no IN (SELECT task_no FROM successors) AND state IN ('configuring', 'waiting')
