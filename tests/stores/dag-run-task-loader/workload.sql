\set run random(1, 400)
SELECT t.run_id, t.task_no, t.state, d.dag_id, d.name, d.definition
  FROM task t JOIN dag_run r ON r.run_id = t.run_id JOIN dag d ON d.dag_id = r.dag_id WHERE t.run_id = :run ORDER BY t.task_no;
UPDATE dag_run SET examined_at = now() WHERE run_id = :run;
