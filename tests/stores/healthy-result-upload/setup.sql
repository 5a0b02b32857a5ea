-- A one-row INSERT takes nearly all the time and returns only a digest, but it parses, hashes, compresses and stores a new 25 kB report exactly once.
CREATE TABLE job (job_no int PRIMARY KEY, reports int NOT NULL DEFAULT 0) WITH (fillfactor = 85);
INSERT INTO job SELECT generate_series(1, 10000);
CREATE TABLE report (report_no bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, job_no int NOT NULL, body text NOT NULL CHECK (json_typeof(body::json) = 'array'),
  digest bytea GENERATED ALWAYS AS (decode(md5(body), 'hex')) STORED);
INSERT INTO report (job_no, body) SELECT n, '[' || repeat('{"suite" : "integration", "outcome" : "passed", "retries" : 0},', 400) || n || ']' FROM generate_series(1, 1000) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
