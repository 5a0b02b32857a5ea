-- Expected: healthy
-- Agents report all the time, and a reaper now and then scans them all for the silent ones.
CREATE SCHEMA fleet;
CREATE TABLE fleet.agent (
  agent_id  int PRIMARY KEY,
  address   text NOT NULL UNIQUE,
  heard_at  timestamptz NOT NULL,
  busy_cpus int NOT NULL DEFAULT 0
) WITH (fillfactor = 85);
INSERT INTO fleet.agent SELECT n, 'cn' || n || '.cluster', timestamptz '2024-06-01' FROM generate_series(1, 3000) n;
SELECT pg_stat_force_next_flush();  -- so the load is not counted as change since ANALYZE
VACUUM ANALYZE fleet.agent;
