-- Places in line are kept gapless, so taking the first job moves all 500 behind it up by one, although only their order is ever used.
CREATE TABLE lineup (job_no bigserial PRIMARY KEY, farm int NOT NULL, place bigint NOT NULL, scene text NOT NULL);
INSERT INTO lineup (farm, place, scene) SELECT f, p, 'scene-' || p FROM generate_series(1, 40) f, generate_series(1, 500) p ORDER BY f, p;
CREATE INDEX lineup_order ON lineup (farm, place);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
