-- $1 job, $2 first task, $3 last task, $4 priority
INSERT INTO tasks (job_id, task_no, priority, command)
SELECT $1, seq, $4, concat('/opt/pipeline/bin/run --job ', $1, ' --part ', seq)
  FROM seq_0_to_2000000000 WHERE seq BETWEEN $2 AND $3
ON DUPLICATE KEY UPDATE job_id = job_id
