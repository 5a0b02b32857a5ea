-- Expected: missing-index
-- In the manner of Hangfire: a schema of its own, mixed-case names, a row for each change of state.
CREATE SCHEMA "JobStore";
CREATE TABLE "JobStore"."Job" (
  "Id"         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  "StateName"  text NOT NULL,
  "Invocation" text NOT NULL DEFAULT repeat('x', 80)
);
CREATE TABLE "JobStore"."Transition" (
  "Id"     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  "JobId"  bigint NOT NULL,
  "Into"   text NOT NULL,
  "Reason" text NOT NULL DEFAULT repeat('x', 50)
);
INSERT INTO "JobStore"."Job" ("StateName")
SELECT CASE WHEN n % 8 = 0 THEN 'Failed' ELSE 'Succeeded' END FROM generate_series(1, 30000) n;
INSERT INTO "JobStore"."Transition" ("JobId", "Into")
SELECT j."Id", (ARRAY['Enqueued', 'Processing', j."StateName"])[k]
  FROM "JobStore"."Job" j, generate_series(1, 3) k ORDER BY j."Id", k;
CREATE INDEX "IX_Job_StateName" ON "JobStore"."Job" ("StateName", "Id");
SELECT pg_stat_force_next_flush();  -- so the load is not counted as change since ANALYZE
VACUUM ANALYZE "JobStore"."Job", "JobStore"."Transition";
