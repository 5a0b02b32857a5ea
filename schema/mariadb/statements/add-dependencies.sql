-- $1 job, $2 predecessors, $3 the task that waits for each. DISTINCT has the server index the
-- second list.
-- @edges required
INSERT INTO dependencies (job_id, predecessor_no, task_no)
SELECT $1, predecessor.no, waiting.no
  FROM json_table($2, '$[*]' COLUMNS (place FOR ORDINALITY, no int PATH '$')) predecessor
  JOIN (SELECT DISTINCT place, no
          FROM json_table($3, '$[*]' COLUMNS (place FOR ORDINALITY, no int PATH '$')) listed) waiting
    ON waiting.place = predecessor.place
ON DUPLICATE KEY UPDATE job_id = job_id
-- @counts
UPDATE (SELECT no, count(*) AS edges
          FROM json_table($3, '$[*]' COLUMNS (no int PATH '$')) listed GROUP BY no) waiting
  STRAIGHT_JOIN tasks ON tasks.job_id = $1 AND tasks.task_no = waiting.no
   SET tasks.unmet = tasks.unmet + waiting.edges
