-- The ORM counts three child collections in one join, so 40 tasks, 30 runs and 20 labels become 24,000 rows that DISTINCT folds back.
CREATE TABLE flow (flow_no int PRIMARY KEY, title text NOT NULL, parsed_at timestamptz NOT NULL DEFAULT now()) WITH (fillfactor = 80);
CREATE TABLE flow_task (flow_no int REFERENCES flow, task_no int, operator text NOT NULL, PRIMARY KEY (flow_no, task_no));
CREATE TABLE flow_run (flow_no int REFERENCES flow, run_no int, outcome text NOT NULL, PRIMARY KEY (flow_no, run_no));
CREATE TABLE flow_label (flow_no int REFERENCES flow, label text, PRIMARY KEY (flow_no, label));
INSERT INTO flow (flow_no, title) SELECT n, 'flow ' || n FROM generate_series(1, 500) n;
INSERT INTO flow_task SELECT f, n, 'shell' FROM generate_series(1, 500) f, generate_series(1, 40) n ORDER BY 1, 2;
INSERT INTO flow_run SELECT f, n, 'ok' FROM generate_series(1, 500) f, generate_series(1, 30) n ORDER BY 1, 2;
INSERT INTO flow_label SELECT f, 'team-' || n FROM generate_series(1, 500) f, generate_series(1, 20) n ORDER BY 1, 2;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
