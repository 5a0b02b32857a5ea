-- A rare INSERT joins and sorts the newest 12,000 starts to store three rows of exact percentiles, but it needs every row that it reads and no running total could give them.
CREATE TABLE job_kind (kind_no int PRIMARY KEY, tier text NOT NULL);
INSERT INTO job_kind SELECT n, (ARRAY['gold', 'silver', 'bronze'])[1 + n % 3] FROM generate_series(1, 30) n;
CREATE TABLE job_start (start_no bigserial PRIMARY KEY, kind_no int NOT NULL, waited_ms int NOT NULL);
INSERT INTO job_start (kind_no, waited_ms) SELECT 1 + n % 30, abs(hashint4(n) % 5000) FROM generate_series(1, 100000) n;
CREATE TABLE wait_report (report_no bigserial PRIMARY KEY, taken_at timestamptz NOT NULL DEFAULT now(), tier text NOT NULL, starts bigint NOT NULL, p50_p95_p99 float8[] NOT NULL);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
