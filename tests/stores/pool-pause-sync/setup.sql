-- Each scheduler loop copies a pool's paused flag onto all 600 of its jobs, rewriting every row although the flag has almost never changed.
CREATE TABLE pool (pool_no int PRIMARY KEY, paused boolean NOT NULL DEFAULT false, polled_at timestamptz) WITH (fillfactor = 50);
CREATE TABLE pool_job (
  job_no int PRIMARY KEY, pool_no int NOT NULL REFERENCES pool, held boolean NOT NULL DEFAULT false, command text NOT NULL) WITH (fillfactor = 45);
INSERT INTO pool (pool_no) SELECT generate_series(0, 49);
INSERT INTO pool_job (job_no, pool_no, command) SELECT n, n / 600, 'render --frame ' || n FROM generate_series(0, 29999) n;
CREATE INDEX pool_job_by_pool ON pool_job (pool_no);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
