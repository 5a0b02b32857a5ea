CREATE INDEX "IX_WorkItems_Claim" ON bg."WorkItems" ("LeasedAt" NULLS FIRST, "Channel", "TaskId");
