-- Expected: autovacuum
-- In the manner of Oban. Autovacuum was turned off for an import, and never turned on again.
CREATE TABLE errand (
  errand_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  channel   text NOT NULL DEFAULT 'default',
  standing  text NOT NULL DEFAULT 'available',
  wanted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  options   jsonb NOT NULL DEFAULT '{"customer": 4711}'
) WITH (autovacuum_enabled = false);
INSERT INTO errand (wanted_at)
SELECT timestamptz '2024-01-01' + n * interval '1 second' FROM generate_series(1, 90000) n;
CREATE INDEX errand_next ON errand (channel, wanted_at, errand_id) WHERE standing = 'available';
UPDATE errand SET standing = 'completed' WHERE errand_id <= 85000;
SELECT pg_stat_force_next_flush();  -- so the churn is not counted as change since ANALYZE
ANALYZE errand;
