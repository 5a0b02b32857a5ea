-- The search box looks for a substring in several columns joined into one string, so every search reads every job.
CREATE EXTENSION IF NOT EXISTS pg_trgm;
CREATE TABLE submissions (id bigserial PRIMARY KEY, caption text NOT NULL, fleet text NOT NULL, container text NOT NULL, standing text NOT NULL, touched_at timestamptz NOT NULL, deleted_at timestamptz);
INSERT INTO submissions (caption, fleet, container, standing, touched_at)
SELECT (ARRAY['render','ingest','train','export'])[1 + g % 4] || '-' || left(md5((g % 9000)::text), 10), 'fleet' || g % 7, 'img/base' || g % 11,
  CASE WHEN g % 19 = 0 THEN 'failed' ELSE 'passed' END, timestamptz '2024-02-01 UTC' + g * interval '1 minute' FROM generate_series(1, 36000) g;
CREATE INDEX idx_submissions_caption ON submissions (caption);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
