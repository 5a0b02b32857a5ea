-- $1 job, $2 predecessors, $3 the task that waits for each. Changes no row when it is sent again.
-- @edges required
INSERT INTO dependencies (job_id, predecessor_no, task_no)
SELECT $1, CAST(predecessors.[value] AS int), CAST(waiting.[value] AS int)
  FROM OPENJSON($2) AS predecessors
  JOIN OPENJSON($3) AS waiting ON waiting.[key] = predecessors.[key]
EXCEPT
SELECT job_id, predecessor_no, task_no FROM dependencies WHERE job_id = $1
-- @counts
UPDATE tasks SET unmet = unmet + waiting.edges
  FROM tasks
  JOIN (SELECT CAST(listed.[value] AS int) AS waiting_no, COUNT(*) AS edges
          FROM OPENJSON($3) AS listed GROUP BY CAST(listed.[value] AS int)) AS waiting
    ON tasks.task_no = waiting.waiting_no
 WHERE tasks.job_id = $1
