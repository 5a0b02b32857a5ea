-- A rare roll-up scans the whole meter table to return eight rows, but it needs every row, and keeping running totals would tax each of the far commoner writes.
CREATE TABLE meter (
  account_no int PRIMARY KEY, region int NOT NULL, jobs_run bigint NOT NULL, cpu_ms bigint NOT NULL) WITH (fillfactor = 85);
INSERT INTO meter SELECT n, n % 8, n % 300, n % 300 * 1700 FROM generate_series(1, 100000) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
