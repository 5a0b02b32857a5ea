-- Catch-up offers every interval since a schedule began and lets ON CONFLICT DO NOTHING discard the thousands that exist, to add one run.
CREATE TABLE schedule (schedule_no int PRIMARY KEY, starts_at timestamp NOT NULL, every interval NOT NULL, due_through timestamp NOT NULL);
INSERT INTO schedule SELECT n, timestamp '2024-01-01', interval '1 hour', timestamp '2024-01-01' + interval '2999 hours' FROM generate_series(1, 40) n;
CREATE TABLE run (schedule_no int NOT NULL REFERENCES schedule, logical_at timestamp NOT NULL, state text NOT NULL DEFAULT 'queued', PRIMARY KEY (schedule_no, logical_at));
INSERT INTO run SELECT schedule_no, t, 'success' FROM schedule, generate_series(starts_at, due_through, every) t ORDER BY t, schedule_no;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
