-- $1 job, $2 task, $3 priority
INSERT INTO tasks (job_id, task_no, priority, command)
VALUES ($1::bigint, $2::int, $3, format('/opt/pipeline/bin/run --job %s --part %s', $1::bigint, $2::int))
ON CONFLICT DO NOTHING
