-- Expected: index-blocks-hot|unused-index|fill-factor
-- A job array's elements are added in one statement, and get their results some time later.
CREATE TABLE element (
  array_id     bigint NOT NULL,
  offset_no    int NOT NULL,
  launch_key   uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
  callback_key uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
  log_key      uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
  reported_at  timestamptz,
  summary      text,
  PRIMARY KEY (array_id, offset_no)
);
CREATE SEQUENCE array_ids START 4051;
INSERT INTO element (array_id, offset_no, reported_at, summary)
SELECT a, k, CASE WHEN a <= 4000 THEN timestamptz '2024-01-01' + a * interval '1 minute' END,
       CASE WHEN a <= 4000 THEN repeat('y', 120) END
  FROM generate_series(1, 4050) a, generate_series(1, 8) k ORDER BY a, k;
CREATE INDEX element_reported ON element (reported_at) WHERE reported_at IS NOT NULL;
SELECT pg_stat_force_next_flush();  -- so the load is not counted as change since ANALYZE
VACUUM ANALYZE element;
