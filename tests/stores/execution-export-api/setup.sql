-- The export fetches each page of 50 executions with OFFSET, so it joins and throws away every row of all the pages before.
CREATE TABLE job_def (def_no int PRIMARY KEY, title text NOT NULL);
INSERT INTO job_def SELECT n, 'nightly-' || n FROM generate_series(1, 200) n;
CREATE TABLE execution (exec_no bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, def_no int NOT NULL, exit_code int NOT NULL, ended_at timestamptz NOT NULL DEFAULT now(), summary text NOT NULL DEFAULT repeat('s', 90));
INSERT INTO execution (def_no, exit_code) SELECT 1 + n % 200, (n % 17 = 0)::int FROM generate_series(1, 60000) n;
CREATE TABLE export (export_no int PRIMARY KEY, pages_sent bigint NOT NULL DEFAULT 0);
INSERT INTO export SELECT generate_series(1, 20);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
