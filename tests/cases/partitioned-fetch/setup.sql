-- Expected: missing-index
-- In the manner of pg-boss: a partition for each queue, and ordered states that are compared with <.
CREATE TYPE progress AS ENUM ('new', 'retry', 'active', 'complete', 'dead');
CREATE TABLE envelope (
  queue_id    int NOT NULL,
  envelope_id uuid NOT NULL DEFAULT gen_random_uuid(),
  stage       progress NOT NULL DEFAULT 'new',
  weight      int NOT NULL DEFAULT 0,
  sent_at     timestamptz NOT NULL DEFAULT now(),
  not_before  timestamptz NOT NULL DEFAULT now(),
  contents    text NOT NULL DEFAULT repeat('x', 90),
  PRIMARY KEY (queue_id, envelope_id)
) PARTITION BY LIST (queue_id);
CREATE TABLE envelope_a41f PARTITION OF envelope FOR VALUES IN (1);
CREATE TABLE envelope_07be PARTITION OF envelope FOR VALUES IN (2);
CREATE TABLE envelope_c9d2 PARTITION OF envelope FOR VALUES IN (3);
INSERT INTO envelope (queue_id, envelope_id, stage, weight, sent_at, not_before)
SELECT 1 + n % 3, md5(n::text)::uuid,
       CASE WHEN n <= 30000 THEN 'complete' WHEN n % 20 = 0 THEN 'retry' ELSE 'new' END::progress,
       n / 3 % 4, moment, moment
  FROM generate_series(1, 75000) n, LATERAL (SELECT timestamptz '2024-01-01' + n * interval '1 second') t (moment);
SELECT pg_stat_force_next_flush();  -- so the load is not counted as change since ANALYZE
VACUUM ANALYZE envelope;
