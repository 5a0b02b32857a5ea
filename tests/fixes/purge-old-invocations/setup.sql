-- Deleting one invocation scans two tables, because two of the foreign keys that point at it have no index.
CREATE TABLE "Invocation" ("id" serial PRIMARY KEY, "handler" text NOT NULL, "phase" text NOT NULL, "replayOfId" int, "createdAt" timestamp(3) NOT NULL DEFAULT now());
CREATE TABLE "InvocationNote" ("id" serial PRIMARY KEY, "invocationId" int NOT NULL, "topic" text NOT NULL, "body" text NOT NULL);
INSERT INTO "Invocation" ("handler", "phase", "replayOfId", "createdAt")
SELECT 'handler-' || g % 30, 'DONE', CASE WHEN g % 25 = 0 THEN g - 7 END, timestamp '2024-01-01' + g * interval '1 minute' FROM generate_series(1, 45000) g;
INSERT INTO "InvocationNote" ("invocationId", "topic", "body") SELECT (g + 1) / 2, (ARRAY['input','output'])[1 + g % 2], md5(g::text) FROM generate_series(1, 90000) g;
ALTER TABLE "Invocation" ADD CONSTRAINT "Invocation_replayOfId_fkey" FOREIGN KEY ("replayOfId") REFERENCES "Invocation" ON DELETE SET NULL ON UPDATE CASCADE;
ALTER TABLE "InvocationNote" ADD CONSTRAINT "InvocationNote_invocationId_fkey" FOREIGN KEY ("invocationId") REFERENCES "Invocation" ON DELETE CASCADE ON UPDATE CASCADE;
CREATE INDEX "Invocation_createdAt_idx" ON "Invocation" ("createdAt");
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
