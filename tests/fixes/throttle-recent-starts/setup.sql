-- A bigint start time is compared with a numeric bound from the clock, so the column is cast and its index cannot narrow the window.
CREATE TABLE "durable_call" (
  "id" bigserial PRIMARY KEY, "laneName" text NOT NULL, "phase" text NOT NULL, "throttled" boolean NOT NULL,
  "launchedMs" bigint, "procedureName" text NOT NULL);
INSERT INTO "durable_call" ("laneName", "phase", "throttled", "launchedMs", "procedureName")
SELECT 'lane' || g % 3, CASE WHEN g % 31 = 0 THEN 'FAULTED' ELSE 'FINISHED' END, g % 10 <> 0, 1704067200000 + g * 5000::bigint, 'callVendor' || g % 8
FROM generate_series(1, 120000) g;
CREATE INDEX "IDX_durable_call_throttle" ON "durable_call" ("laneName", "launchedMs") WHERE "throttled";
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
