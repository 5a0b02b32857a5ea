-- $1 job, $2 predecessors, $3 the task that waits for each
WITH added AS (
  INSERT INTO dependencies (job_id, predecessor_no, task_no)
  SELECT $1::bigint, unnest($2::int[]), unnest($3::int[])
  ON CONFLICT DO NOTHING
  RETURNING task_no)
UPDATE tasks SET unmet = unmet + edges
  FROM (SELECT task_no, count(*) AS edges FROM added GROUP BY task_no) waiting
 WHERE tasks.job_id = $1 AND tasks.task_no = waiting.task_no
