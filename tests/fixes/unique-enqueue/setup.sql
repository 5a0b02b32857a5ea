-- The duplicate check before each enqueue tests JSON containment on unindexed arguments, so it reads the whole job table.
CREATE TABLE errands (id bigserial PRIMARY KEY, lane text NOT NULL, handler text NOT NULL, phase text NOT NULL, input jsonb NOT NULL, tries integer NOT NULL DEFAULT 0, added_at timestamp NOT NULL);
INSERT INTO errands (lane, handler, phase, input, added_at)
SELECT 'crawl', 'Site.CheckPage', CASE WHEN g > 20000 THEN 'waiting' ELSE 'done' END,
  jsonb_build_object('page_id', g, 'site_id', g % 700, 'depth', g % 4), timestamp '2024-03-01' + g * interval '5 seconds' FROM generate_series(1, 28000) g;
CREATE INDEX errands_lane_phase_id_index ON errands (lane, phase, id);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
