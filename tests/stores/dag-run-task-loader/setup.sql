-- The ORM eagerly joins each task to its DAG, so the same 65 kB definition is fetched, unpacked and sent again with each of a run's 120 tasks.
CREATE TABLE dag (dag_id int PRIMARY KEY, name text NOT NULL, definition text NOT NULL);
CREATE TABLE dag_run (run_id int PRIMARY KEY, dag_id int NOT NULL REFERENCES dag, examined_at timestamptz) WITH (fillfactor = 70);
CREATE INDEX dag_run_dag ON dag_run (dag_id);
CREATE TABLE task (run_id int NOT NULL, task_no int NOT NULL, state text NOT NULL, PRIMARY KEY (run_id, task_no));
INSERT INTO dag SELECT d, 'etl_' || d, (SELECT json_agg(json_build_object('task', t, 'image', md5(d || '/' || t), 'command', repeat('run --step ' || md5(t::text) || ' ', 11)))::text FROM generate_series(1, 120) t) FROM generate_series(1, 40) d;
INSERT INTO dag_run SELECT n, 1 + n % 40 FROM generate_series(1, 400) n;
INSERT INTO task SELECT r, t, (ARRAY['done','running','waiting'])[1 + t / 41] FROM generate_series(1, 400) r, generate_series(1, 120) t ORDER BY 1, 2;
ALTER TABLE task ADD FOREIGN KEY (run_id) REFERENCES dag_run;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
