-- $1 job, $2 first task, $3 last task, $4 priority
WITH RECURSIVE numbers (task_no) AS (SELECT $2 UNION ALL SELECT task_no + 1 FROM numbers WHERE task_no < $3)
INSERT INTO tasks (job_id, task_no, priority, command)
SELECT $1, task_no, $4, printf('/opt/pipeline/bin/run --job %d --part %d', $1, task_no)
  FROM numbers WHERE true
ON CONFLICT DO NOTHING
