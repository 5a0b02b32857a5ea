-- The claim puts retries first by sorting on a comparison, so it reads and sorts the whole backlog of its topic.
CREATE TABLE work_units (id bigserial PRIMARY KEY, topic text NOT NULL, phase text NOT NULL, rank int NOT NULL, due_at timestamptz NOT NULL, body jsonb NOT NULL, updated_at timestamptz);
INSERT INTO work_units (topic, phase, rank, due_at, body)
SELECT 'topic' || g % 2, CASE WHEN g <= 65000 THEN 'done' WHEN g % 97 = 0 THEN 'again' ELSE 'fresh' END, g % 5, timestamptz '2024-01-01' + g * interval '1 second', jsonb_build_object('ref', md5(g::text)) FROM generate_series(1, 90000) g;
CREATE INDEX idx_work_units_topic_phase ON work_units (topic, phase);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
