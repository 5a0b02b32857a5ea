-- $1 job, $2 task, $3 priority
INSERT INTO tasks (job_id, task_no, priority, command)
SELECT $1, $2, $3, CONCAT(N'/opt/pipeline/bin/run --job ', $1, N' --part ', $2)
 WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE job_id = $1 AND task_no = $2)
