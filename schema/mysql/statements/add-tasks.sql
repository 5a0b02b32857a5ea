-- $1 job, $2 first task, $3 last task, $4 priority. A list of that many zeros gives the numbers.
INSERT INTO tasks (job_id, task_no, priority, command)
SELECT $1, seq, $4, concat('/opt/pipeline/bin/run --job ', $1, ' --part ', seq)
  FROM (SELECT cast($2 AS signed) + place - 1 AS seq
          FROM json_table(concat('[', repeat('0,', $3 - $2), '0]'), '$[*]' COLUMNS (place FOR ORDINALITY)) zeros) numbered
ON DUPLICATE KEY UPDATE job_id = job_id
