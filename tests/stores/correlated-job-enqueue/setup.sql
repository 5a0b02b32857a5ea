-- Most jobs share one placeholder correlation key under a hash index, so every insert walks that bucket's whole overflow chain to find room.
CREATE TABLE job (job_no bigserial PRIMARY KEY, correlation_key text NOT NULL DEFAULT 'none', handler int NOT NULL);
INSERT INTO job (correlation_key, handler) SELECT CASE WHEN n % 20 = 0 THEN 'order-' || n / 20 ELSE 'none' END, n % 12 FROM generate_series(1, 120000) n;
CREATE INDEX job_correlation ON job USING hash (correlation_key);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
