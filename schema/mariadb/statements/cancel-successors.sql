-- $1 job, $2 the task that failed
UPDATE (WITH RECURSIVE successors (task_no) AS (
          SELECT task_no FROM dependencies WHERE job_id = $1 AND predecessor_no = $2
          UNION
          SELECT d.task_no FROM successors s JOIN dependencies d ON d.job_id = $1 AND d.predecessor_no = s.task_no)
        SELECT task_no FROM successors) doomed
  STRAIGHT_JOIN tasks t ON t.job_id = $1 AND t.task_no = doomed.task_no
   SET t.state = 'cancelled', t.cancelled_by = $2, t.ended_at = now(6)
 WHERE t.state IN ('configuring', 'waiting')
