CREATE INDEX "GradingJob_subject_idx" ON "GradingJob" ("workspaceId", "rubricId", "transcriptId");
