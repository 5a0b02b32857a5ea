-- After five calls a list with an optional filter switches to a generic plan, which walks the primary key and ignores the index on the filter.
CREATE TABLE suite_results (id bigserial PRIMARY KEY, suite_no integer NOT NULL, outcome text NOT NULL, elapsed_ms integer, created_at timestamptz NOT NULL, deleted_at timestamptz);
INSERT INTO suite_results (suite_no, outcome, elapsed_ms, created_at)
SELECT CASE WHEN g <= 90000 THEN 11 + g % 1200 ELSE 1 + g % 10 END, CASE WHEN g % 17 = 0 THEN 'failed' ELSE 'passed' END, 500 + g % 9000, timestamptz '2024-01-01 00:00+00' + g * interval '15 seconds' FROM generate_series(1, 140000) g;
CREATE INDEX idx_suite_results_suite_no ON suite_results (suite_no);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
