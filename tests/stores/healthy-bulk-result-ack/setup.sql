-- One UPDATE returns nothing and takes nearly all the time and hundreds of buffers, but it records a different new result on each of 100 jobs, found by key.
CREATE TABLE probe_job (
  job_no int PRIMARY KEY, target text NOT NULL, runs int NOT NULL DEFAULT 0, last_ms int NOT NULL DEFAULT 0,
  ran_at timestamptz NOT NULL DEFAULT now()) WITH (fillfactor = 75);
INSERT INTO probe_job (job_no, target) SELECT n, 'host-' || n || '.example.test' FROM generate_series(0, 149999) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
