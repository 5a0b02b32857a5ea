-- Deleting an old run checks two foreign keys whose referencing columns have no index, so each deletion scans both child tables.
CREATE TABLE "Invocation" ("id" serial PRIMARY KEY, "slug" text NOT NULL, "stage" text NOT NULL, "openedAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE "InvocationTry" ("id" serial PRIMARY KEY, "invocationId" integer NOT NULL, "ordinal" integer NOT NULL, "result" text);
CREATE TABLE "ResumePoint" ("id" serial PRIMARY KEY, "label" text NOT NULL, "settledById" integer);
CREATE TABLE "InvocationNote" ("id" serial PRIMARY KEY, "invocationId" integer NOT NULL, "body" text NOT NULL);
INSERT INTO "Invocation" ("slug", "stage", "openedAt") SELECT 'task-' || g % 30, 'CLOSED', timestamp '2024-01-01' + g * interval '1 minute' FROM generate_series(1, 30000) g;
INSERT INTO "InvocationTry" ("invocationId", "ordinal", "result") SELECT 1 + g / 2, 1 + g % 2, md5(g::text) FROM generate_series(0, 59999) g;
INSERT INTO "ResumePoint" ("label", "settledById") SELECT 'wait-' || g, CASE WHEN g % 5 <> 0 THEN 1 + g % 30000 END FROM generate_series(1, 45000) g;
INSERT INTO "InvocationNote" ("invocationId", "body") SELECT g * 6, 'checked' FROM generate_series(1, 5000) g;
ALTER TABLE "InvocationTry" ADD FOREIGN KEY ("invocationId") REFERENCES "Invocation" ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "ResumePoint" ADD FOREIGN KEY ("settledById") REFERENCES "Invocation" ON DELETE SET NULL ON UPDATE CASCADE;
ALTER TABLE "InvocationNote" ADD FOREIGN KEY ("invocationId") REFERENCES "Invocation" ON DELETE CASCADE ON UPDATE CASCADE;
CREATE INDEX "InvocationNote_invocationId_idx" ON "InvocationNote" ("invocationId");
CREATE INDEX "Invocation_openedAt_idx" ON "Invocation" ("openedAt");
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
