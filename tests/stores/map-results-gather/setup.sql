-- A view gathers a fan-out's 800 results with a home-made aggregate over jsonb concatenation, which rebuilds the whole document for every result added.
CREATE TABLE fan_out (fan_no int PRIMARY KEY, gathered bigint NOT NULL DEFAULT 0);
INSERT INTO fan_out SELECT generate_series(1, 50);
CREATE TABLE branch_result (fan_no int NOT NULL, branch int NOT NULL, output jsonb NOT NULL, PRIMARY KEY (fan_no, branch));
INSERT INTO branch_result SELECT f, b, jsonb_build_object('rows', f * b % 997, 'ok', true) FROM generate_series(1, 50) f, generate_series(1, 800) b;
ALTER TABLE branch_result ADD FOREIGN KEY (fan_no) REFERENCES fan_out;
CREATE AGGREGATE merge_outputs (jsonb) (SFUNC = jsonb_concat, STYPE = jsonb, INITCOND = '{}');
CREATE VIEW reduce_input AS SELECT fan_no, merge_outputs(jsonb_build_object('branch_' || branch, output)) AS outputs FROM branch_result GROUP BY fan_no;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
