-- $1 job, $2 the task that failed. A recursive query would follow every path, not every task.
DECLARE @reached TABLE (task_no int PRIMARY KEY);
INSERT INTO @reached (task_no) VALUES ($2);
WHILE @@ROWCOUNT > 0
  INSERT INTO @reached (task_no)
  SELECT d.task_no FROM @reached AS r JOIN dependencies AS d ON d.job_id = $1 AND d.predecessor_no = r.task_no
  EXCEPT
  SELECT task_no FROM @reached;
UPDATE tasks SET state = 'cancelled', cancelled_by = $2, ended_at = SYSUTCDATETIME()
 WHERE job_id = $1 AND task_no IN (SELECT task_no FROM @reached) AND state IN ('configuring', 'waiting')
