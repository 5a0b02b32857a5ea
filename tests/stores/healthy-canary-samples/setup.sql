-- Every transaction starts a sequential scan of the largest table on unindexed columns, but most rows match and the LIMIT ends it within a page or two.
CREATE TABLE finished_job (job_no bigserial PRIMARY KEY, outcome text NOT NULL, run_ms int NOT NULL, args text NOT NULL);
INSERT INTO finished_job (outcome, run_ms, args)
SELECT CASE WHEN n % 10 = 0 THEN 'failed' ELSE 'done' END, abs(hashint4(n) % 1000), repeat(md5(n::text), 2) FROM generate_series(1, 200000) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
