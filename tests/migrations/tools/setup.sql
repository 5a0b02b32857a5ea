CREATE TABLE job (job_id int PRIMARY KEY, attempts int NOT NULL DEFAULT 0);
INSERT INTO job (job_id) SELECT n FROM generate_series(1, 200) n;
VACUUM ANALYZE;
