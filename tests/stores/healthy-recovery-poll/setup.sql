-- The commonest statement returns nothing and its plan holds a scan and sort of the largest table, but a one-row gate keeps that branch from running until an operator asks for a replay.
CREATE TABLE node (node_id int PRIMARY KEY, replay_requested boolean NOT NULL DEFAULT false);
CREATE TABLE journal (entry_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, workflow_id int NOT NULL, body text NOT NULL);
INSERT INTO node SELECT n FROM generate_series(1, 12) n;
INSERT INTO journal (workflow_id, body) SELECT n % 9000, md5(n::text) FROM generate_series(1, 80000) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
