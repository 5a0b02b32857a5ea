-- $1 job, $2 first task, $3 last task, $4 priority
INSERT INTO tasks (job_id, task_no, priority, command)
SELECT $1, numbers.n, $4, CONCAT(N'/opt/pipeline/bin/run --job ', $1, N' --part ', numbers.n)
  FROM dbo.series($2, $3) AS numbers
 WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE job_id = $1 AND task_no = numbers.n)
