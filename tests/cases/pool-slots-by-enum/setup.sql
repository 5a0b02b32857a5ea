-- Expected: missing-index
-- In the manner of Airflow: before it starts a task, the scheduler adds up the slots in use.
CREATE TYPE task_state AS ENUM ('queued', 'running', 'deferred', 'success', 'failed', 'skipped');
CREATE TABLE slot_pool (pool_id int PRIMARY KEY, capacity int NOT NULL);
CREATE TABLE task_try (
  try_id   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  pool_id  int NOT NULL,
  state    task_state NOT NULL,
  slots    int NOT NULL DEFAULT 1,
  settings text NOT NULL DEFAULT repeat('x', 100)
);
INSERT INTO slot_pool SELECT n, 128 FROM generate_series(1, 6) n;
INSERT INTO task_try (pool_id, state)
SELECT 1 + n % 6,
       CASE WHEN n > 99760 THEN (ARRAY['queued', 'running', 'running', 'deferred'])[1 + n / 6 % 4]
            WHEN n % 13 = 0 THEN 'failed' WHEN n % 17 = 0 THEN 'skipped' ELSE 'success' END::task_state
  FROM generate_series(1, 100000) n;
CREATE INDEX task_try_pool ON task_try (pool_id);
SELECT pg_stat_force_next_flush();  -- so the load is not counted as change since ANALYZE
VACUUM ANALYZE slot_pool, task_try;
