-- A view joins live and finished runs with UNION rather than UNION ALL, so a project's whole list is read and de-duplicated to show its newest twenty.
CREATE TABLE live_run (run_no bigint PRIMARY KEY, project int NOT NULL, script text NOT NULL, created_at timestamptz NOT NULL, touched_at timestamptz) WITH (fillfactor = 70);
CREATE TABLE finished_run (run_no bigint PRIMARY KEY, project int NOT NULL, script text NOT NULL, created_at timestamptz NOT NULL, outcome text NOT NULL CHECK (outcome IN ('ok', 'failed')));
INSERT INTO finished_run SELECT n, n % 6, 'flows/etl/step_' || n % 311, now() - (91000 - n) * interval '1 second', CASE WHEN n % 17 = 0 THEN 'failed' ELSE 'ok' END FROM generate_series(1, 90000) n;
INSERT INTO live_run SELECT n, n % 6, 'flows/etl/step_' || n % 311, now() - (91000 - n) * interval '1 second' FROM generate_series(90001, 90060) n;
CREATE INDEX live_run_newest ON live_run (project, created_at DESC);
CREATE INDEX finished_run_newest ON finished_run (project, created_at DESC);
CREATE VIEW any_run AS
SELECT run_no, project, script, created_at, 'running'::text AS outcome FROM live_run
UNION
SELECT run_no, project, script, created_at, outcome FROM finished_run;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
