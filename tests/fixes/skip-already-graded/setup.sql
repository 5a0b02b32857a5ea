-- The check for an existing grading job can use only the workspace and rubric indexes, and one workspace with few rubrics owns most rows.
CREATE TYPE "GradingPhase" AS ENUM ('WAITING', 'DONE', 'BROKEN');
CREATE TABLE "GradingJob" ("id" text PRIMARY KEY, "workspaceId" text NOT NULL, "rubricId" text NOT NULL, "transcriptId" text NOT NULL, "turnId" text, "sampleId" text, "phase" "GradingPhase" NOT NULL, "updatedAt" timestamp(3) NOT NULL);
INSERT INTO "GradingJob"
SELECT 'gj' || lpad(g::text, 20, '0'), CASE WHEN g <= 81000 THEN 'ws_main' ELSE 'ws_' || g % 40 END, CASE WHEN g <= 81000 THEN 'rb_' || g % 3 ELSE 'rb_' || (10 + g % 40) END, 'tr_' || g / 3, CASE WHEN g % 20 = 0 THEN 'turn_' || g END, CASE WHEN g % 50 = 7 THEN 'smp_' || g END, 'DONE', timestamp '2024-01-01' + g * interval '3 seconds' FROM generate_series(1, 90000) g;
CREATE INDEX "GradingJob_workspaceId_phase_idx" ON "GradingJob" ("workspaceId", "phase");
CREATE INDEX "GradingJob_rubricId_idx" ON "GradingJob" ("rubricId");
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
