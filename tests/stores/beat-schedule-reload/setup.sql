-- To learn whether any schedule has changed, every tick serialises and hashes all 5,000 of them, where a revision number would do.
CREATE TABLE schedule (schedule_id int PRIMARY KEY, task text NOT NULL, cron text NOT NULL, enabled boolean NOT NULL);
CREATE TABLE beat (beat_id int PRIMARY KEY, ticked_at timestamptz NOT NULL);
INSERT INTO schedule SELECT n, 'reports.send_' || n, (n % 60) || ' ' || (n % 24) || ' * * *', n % 9 > 0 FROM generate_series(1, 5000) n;
INSERT INTO beat SELECT n, now() FROM generate_series(1, 4) n;
CREATE VIEW schedule_version AS SELECT md5(string_agg(row_to_json(s)::text, ',' ORDER BY schedule_id)) AS version FROM schedule s;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
