-- A small job queue, for the guides. It has no index for the claim.
CREATE TABLE job (
  id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  queue      int NOT NULL,
  priority   int NOT NULL DEFAULT 0,
  state      text NOT NULL DEFAULT 'ready',
  owner      text NOT NULL DEFAULT 'ops',
  started_at timestamptz
);

INSERT INTO job (queue, priority, state, owner)
SELECT n % 4, n % 3, CASE WHEN n > 18000 THEN 'ready' ELSE 'done' END, 'user-' || n % 50
  FROM generate_series(1, 20000) n;

VACUUM ANALYZE;
