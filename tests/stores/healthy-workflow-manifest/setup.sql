-- One statement reads 600 rows and runs a correlated subquery 200 times to return a single row, but that row is a JSON document that holds everything read.
CREATE TABLE step (workflow_no int NOT NULL, step_no int NOT NULL, command text NOT NULL, retries int NOT NULL DEFAULT 0, PRIMARY KEY (workflow_no, step_no)) WITH (fillfactor = 85);
INSERT INTO step SELECT w, s, 'transform --part ' || s, 0 FROM generate_series(1, 200) w, generate_series(1, 200) s ORDER BY 1, 2;
CREATE TABLE step_param (workflow_no int NOT NULL, step_no int NOT NULL, key text NOT NULL, value text NOT NULL, PRIMARY KEY (workflow_no, step_no, key));
INSERT INTO step_param SELECT workflow_no, step_no, k, k || '/' || workflow_no || '/' || step_no FROM step, unnest(ARRAY['input', 'output']) k ORDER BY 1, 2, 3;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
