-- The scheduler finds the latest run of each pipeline by grouping all of history.
CREATE TABLE pipeline (slug varchar(250) PRIMARY KEY, is_enabled boolean NOT NULL);
INSERT INTO pipeline SELECT 'pipeline_' || g, g % 10 <> 0 FROM generate_series(1, 50) g;
CREATE TABLE pipeline_pass (id serial PRIMARY KEY, slug varchar(250) NOT NULL, period_at timestamptz NOT NULL, origin varchar(20) NOT NULL, verdict varchar(20) NOT NULL);
INSERT INTO pipeline_pass (slug, period_at, origin, verdict)
SELECT 'pipeline_' || 1 + g % 49, timestamptz '2023-01-01' + g / 49 * interval '1 hour', CASE WHEN g % 17 = 0 THEN 'by_hand' WHEN g % 13 = 0 THEN 'catch_up' ELSE 'timed' END, CASE WHEN g % 29 = 0 THEN 'failed' ELSE 'passed' END FROM generate_series(1, 100000) g;
ALTER TABLE pipeline_pass ADD UNIQUE (slug, period_at), ADD FOREIGN KEY (slug) REFERENCES pipeline;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
