-- A look-up by key spends dozens of buffers and most of the time on a single row, but the worker needs every byte of the 256 kB bundle that it returns.
CREATE TABLE bundle (bundle_no int PRIMARY KEY, content bytea NOT NULL);
ALTER TABLE bundle ALTER content SET STORAGE EXTERNAL;  -- already compressed by the client
CREATE TABLE render_job (job_no int PRIMARY KEY, bundle_no int NOT NULL, starts int NOT NULL DEFAULT 0) WITH (fillfactor = 80);
INSERT INTO bundle
SELECT b, int4send(b) || t FROM generate_series(1, 100) b,
  (SELECT string_agg(sha256(int4send(n)), ''::bytea) AS t FROM generate_series(1, 8192) n) x;
INSERT INTO render_job (job_no, bundle_no) SELECT n, 1 + n % 100 FROM generate_series(1, 20000) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
