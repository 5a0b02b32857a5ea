-- The state is a bound parameter, so the cached generic plan cannot use the partial index and walks the primary key through all finished jobs.
CREATE TABLE ticks (id bigserial PRIMARY KEY, track integer NOT NULL, condition text NOT NULL, module text NOT NULL, taken_at timestamp);
INSERT INTO ticks (track, condition, module) SELECT g % 3, CASE WHEN g > 129700 THEN 'open' WHEN g % 50 = 0 THEN 'dropped' ELSE 'spent' END, 'Poller' || g % 20 FROM generate_series(1, 130000) g;
CREATE INDEX ticks_open_index ON ticks (track, id) WHERE condition = 'open';
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
