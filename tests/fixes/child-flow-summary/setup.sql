-- Child flows are found by a key pulled out of a JSON column, and the GIN index on that column cannot serve the extraction.
CREATE TYPE "enum_FlowSteps_status" AS ENUM ('waiting', 'working', 'done', 'failed');
CREATE TABLE "FlowSteps" (
  "id" serial PRIMARY KEY, "status" "enum_FlowSteps_status" NOT NULL, "context" jsonb NOT NULL,
  "createdAt" timestamptz NOT NULL, "updatedAt" timestamptz NOT NULL, "deletedAt" timestamptz);
INSERT INTO "FlowSteps" ("status", "context", "createdAt", "updatedAt")
SELECT (CASE WHEN g % 97 = 0 THEN 'failed' WHEN g > 59000 THEN 'waiting' ELSE 'done' END)::"enum_FlowSteps_status",
       jsonb_build_object('flow', 'f' || g / 5, 'step', 's' || g % 5)
         || CASE WHEN g % 50 >= 30 THEN jsonb_build_object('parent', jsonb_build_object('flow', 'f' || g / 50 * 10)) ELSE '{}' END,
       timestamptz '2024-02-01+00' + g * interval '20 s', timestamptz '2024-02-01+00' + g * interval '20 s'
FROM generate_series(0, 59999) g;
CREATE INDEX "flow_steps_context" ON "FlowSteps" USING gin ("context");
CREATE INDEX "flow_steps_flow" ON "FlowSteps" (("context" #>> '{flow}'));
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
