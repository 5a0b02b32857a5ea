-- The page cursor is spelled "a > x OR (a = x AND b > y)", which is no index bound, so each page walks the right index from its very start.
CREATE TABLE activity (activity_no bigserial PRIMARY KEY, logged_ms bigint NOT NULL, process_no int NOT NULL, element text NOT NULL, outcome text NOT NULL);
INSERT INTO activity (logged_ms, process_no, element, outcome)
SELECT 1700000000000 + (n / 3) * 250, n / 12, 'service-task-' || n % 12, 'completed' FROM generate_series(1, 160000) n;
CREATE INDEX activity_feed ON activity (logged_ms, activity_no);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
