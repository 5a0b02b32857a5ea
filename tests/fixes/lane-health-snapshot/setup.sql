-- The health snapshot is costed for subqueries that almost never run, so JIT compiles it on every call.
CREATE TABLE lanes (id int PRIMARY KEY, label text NOT NULL, halted boolean NOT NULL, beat_at timestamptz NOT NULL);
INSERT INTO lanes SELECT g, 'lane-' || g, g = 60, now() FROM generate_series(1, 60) g;
CREATE TABLE errands (id bigserial PRIMARY KEY, lane_id int NOT NULL, state text NOT NULL, tries int NOT NULL, added_at timestamptz NOT NULL, note text);
INSERT INTO errands (lane_id, state, tries, added_at, note)
SELECT CASE WHEN g % 9973 = 0 THEN 60 ELSE 1 + g % 59 END, CASE WHEN g > 119800 THEN 'ready' WHEN g % 31 = 0 THEN 'dead' ELSE 'done' END, 1 + g % 3, timestamptz '2024-01-01' + g * interval '1 second', md5(g::text) FROM generate_series(1, 120000) g;
CREATE INDEX errands_lane_id_index ON errands (lane_id);
CREATE INDEX errands_ready_index ON errands (lane_id, added_at) WHERE state = 'ready';
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
