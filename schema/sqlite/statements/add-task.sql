-- $1 job, $2 task, $3 priority
INSERT INTO tasks (job_id, task_no, priority, command)
VALUES ($1, $2, $3, printf('/opt/pipeline/bin/run --job %d --part %d', $1, $2))
ON CONFLICT DO NOTHING
