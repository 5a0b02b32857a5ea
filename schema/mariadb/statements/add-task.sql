-- $1 job, $2 task, $3 priority
INSERT INTO tasks (job_id, task_no, priority, command)
VALUES ($1, $2, $3, concat('/opt/pipeline/bin/run --job ', $1, ' --part ', $2))
ON DUPLICATE KEY UPDATE job_id = job_id
