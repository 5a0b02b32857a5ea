CREATE INDEX "IDX_run_recency" ON automation_run (COALESCE("beganAt", "queuedAt") DESC, id DESC) WHERE "removedAt" IS NULL;
