\set run 2000000 + :client_id
BEGIN;
INSERT INTO run (run_id, name) VALUES (:run, 'short');
INSERT INTO step (step_id, run_id, worker) VALUES (:run, :run, 7);
DELETE FROM run WHERE run_id = :run;
COMMIT;
