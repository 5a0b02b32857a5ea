-- $1 job, $2 first task, $3 last task, $4 priority
INSERT INTO tasks (job_id, task_no, priority, command)
SELECT $1::bigint, task_no, $4, format('/opt/pipeline/bin/run --job %s --part %s', $1::bigint, task_no)
  FROM generate_series($2::int, $3::int) task_no
ON CONFLICT DO NOTHING
