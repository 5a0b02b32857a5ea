\set task random(0, 1499)
WITH counted AS (
  UPDATE barrier SET waiting_for = CASE waiting_for WHEN 1 THEN parties ELSE waiting_for - 1 END, generation = generation + (waiting_for = 1)::int
   WHERE barrier_id = ANY (ARRAY(SELECT barrier_id FROM successor WHERE task_id = :task))
  RETURNING barrier_id, generation, waiting_for = parties AS released)
SELECT barrier_id, generation FROM counted WHERE released;
