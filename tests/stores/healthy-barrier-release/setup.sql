-- A SELECT spends hundreds of buffers and returns a row or two, but its CTE counts down each of the finished task's 48 successors once and reports only those now free.
CREATE TABLE barrier (barrier_id int PRIMARY KEY, parties int NOT NULL, waiting_for int NOT NULL, generation int NOT NULL DEFAULT 0) WITH (fillfactor = 60);
CREATE TABLE successor (task_id int NOT NULL, barrier_id int NOT NULL, PRIMARY KEY (task_id, barrier_id));
INSERT INTO barrier SELECT n, 30, 1 + n % 30 FROM generate_series(0, 47999) n;
INSERT INTO successor SELECT t, (t / 30) * 48 + k FROM generate_series(0, 1499) t, generate_series(0, 47) k ORDER BY 1, 2;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
